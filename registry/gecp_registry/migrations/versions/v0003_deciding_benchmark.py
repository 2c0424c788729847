"""Which benchmark decides `best`. Until now that was the dev set that was scored on last."""

from alembic import op
from sqlalchemy import Column, Integer

revision = "0003"
down_revision = "0002"

# Each language keeps the `best` that it has.
_PROMOTED = """
UPDATE standings SET promoted = CASE
    WHEN lang IN (SELECT lang FROM standings WHERE last_dev > 0) THEN last_dev ELSE last
END
"""


def upgrade() -> None:
    op.add_column("standings", Column("promoted", Integer, nullable=False, server_default="0"))
    op.execute(_PROMOTED)
    op.drop_index("ix_standings_lang", "standings")
    op.create_index("ix_standings_lang", "standings", ["lang", "promoted", "last_dev", "last"])
