"""Runs, stages, cycles, checkpoints, corpora, benchmarks and evaluations."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, String, UniqueConstraint

revision = "0001"
down_revision = None


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _link(name: str, target: str, *, key: bool = False) -> Column[Any]:
    kind = Integer if target == "benchmarks.id" else String
    return Column(name, kind, ForeignKey(target), primary_key=key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", String, primary_key=True),
        *_required(String, "status", "lang", "model", "method"),
        *_required(JSON, "settings", "fingerprints"),
        Column("result", JSON),
        Column("error", String),
        *_required(Double, "created", "seconds"),
        Column("owner", String),
        Column("heartbeat", Double),
    )
    op.create_table(
        "stages",
        _link("run", "runs.id", key=True),
        Column("name", String, primary_key=True),
        *_required(JSON, "result"),
        *_required(Double, "created"),
    )
    op.create_table(
        "checkpoints",
        Column("id", String, primary_key=True),
        *_required(String, "path", "digest", "lang", "model"),
        Column("run", String, index=True),
        Column("parent", String),
        *_required(Double, "created"),
    )
    op.create_table(
        "cycles",
        _link("run", "runs.id", key=True),
        Column("cycle", Integer, primary_key=True),
        *_required(String, "phase"),
        Column("failures", Integer),
        Column("trained_on", Integer),
        *_required(Double, "value"),
        _link("checkpoint", "checkpoints.id"),
    )
    op.create_table(
        "corpora",
        Column("fingerprint", String, primary_key=True),
        *_required(String, "name", "licence"),
        *_required(Integer, "sentences"),
    )
    op.create_table(
        "trained_on",
        _link("checkpoint", "checkpoints.id", key=True),
        _link("corpus", "corpora.fingerprint", key=True),
    )
    op.create_table(
        "benchmarks",
        Column("id", Integer, primary_key=True),
        _link("corpus", "corpora.fingerprint"),
        *_required(String, "metric", "signature"),
        UniqueConstraint("corpus", "signature"),
    )
    op.create_table(
        "evaluations",
        Column("id", Integer, primary_key=True),
        _link("checkpoint", "checkpoints.id"),
        _link("benchmark", "benchmarks.id"),
        *_required(String, "role", "decoding"),
        *_required(Double, "value", "created"),
        *_required(JSON, "score"),
        UniqueConstraint("checkpoint", "benchmark", "role", "decoding"),
    )
    op.create_index("ix_evaluations_benchmark", "evaluations", ["benchmark", "value"])
