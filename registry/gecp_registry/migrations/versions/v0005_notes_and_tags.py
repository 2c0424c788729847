"""The notes and tags of runs and checkpoints."""

from alembic import op
from sqlalchemy import Column, PrimaryKeyConstraint, String

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "notes",
        Column("subject", String, nullable=False),
        Column("note", String, nullable=False),
        PrimaryKeyConstraint("subject", name="pk_notes"),
    )
    op.create_table(
        "tags",
        Column("subject", String, nullable=False),
        Column("tag", String, nullable=False),
        PrimaryKeyConstraint("subject", "tag", name="pk_tags"),
    )
