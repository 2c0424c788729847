"""The further parents of a checkpoint that was made from several, such as an ensemble."""

from alembic import op
from sqlalchemy import Column, ForeignKeyConstraint, Integer, PrimaryKeyConstraint, String

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "other_parents",
        Column("checkpoint", String, nullable=False),
        Column("position", Integer, nullable=False),
        Column("parent", String, nullable=False),
        PrimaryKeyConstraint("checkpoint", "position", name="pk_other_parents"),
        ForeignKeyConstraint(["checkpoint"], ["checkpoints.id"], "fk_other_parents_checkpoint"),
    )
    op.create_index("ix_other_parents_parent", "other_parents", ["parent"])
