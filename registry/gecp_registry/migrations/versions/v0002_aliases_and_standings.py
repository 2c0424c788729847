"""Aliases, removed checkpoints, and each benchmark's standings."""

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, Integer, String

revision = "0002"
down_revision = "0001"

_STANDINGS = """
INSERT INTO standings (benchmark, lang, model, leader, last_dev, last)
SELECT benchmark, lang, model, MIN(CASE WHEN place = 1 THEN id END),
       MAX(CASE WHEN role = 'dev' THEN id ELSE 0 END), MAX(id)
FROM (
    SELECT e.id, e.benchmark, e.role, c.lang, c.model, ROW_NUMBER() OVER (
        PARTITION BY e.benchmark, c.lang, c.model ORDER BY e.value DESC, e.id
    ) AS place
    FROM evaluations AS e JOIN checkpoints AS c ON c.id = e.checkpoint
    WHERE e.role != 'reverse'
) AS ranked
GROUP BY benchmark, lang, model
"""


def upgrade() -> None:
    op.add_column("checkpoints", Column("removed", Double))
    op.create_index("ix_checkpoints_parent", "checkpoints", ["parent"])
    op.create_table(
        "aliases",
        Column("name", String, primary_key=True),
        Column("lang", String, primary_key=True),
        Column("checkpoint", String, ForeignKey("checkpoints.id"), nullable=False),
        Column("moved", Double, nullable=False),
    )
    op.create_table(
        "standings",
        Column("benchmark", Integer, ForeignKey("benchmarks.id"), primary_key=True),
        Column("lang", String, primary_key=True),
        Column("model", String, primary_key=True),
        Column("leader", Integer, ForeignKey("evaluations.id"), nullable=False),
        Column("last_dev", Integer, nullable=False),
        Column("last", Integer, nullable=False),
    )
    op.create_index("ix_standings_lang", "standings", ["lang", "last_dev", "last"])
    op.execute(_STANDINGS)
