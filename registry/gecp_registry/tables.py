"""The schema. A change here needs a migration, and a frozen database in the tests."""

from sqlalchemy import (
    JSON,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# Times are seconds since the epoch.
runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("status", String, nullable=False),
    Column("lang", String, nullable=False),
    Column("model", String, nullable=False),
    Column("method", String, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("fingerprints", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("error", String),
    Column("created", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("owner", String),
    Column("heartbeat", Double),
)

stages = Table(
    "stages",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("result", JSON, nullable=False),
    Column("created", Double, nullable=False),
)

# `run` and `parent` are no foreign keys: a checkpoint folder may come from another registry.
checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", String, primary_key=True),
    Column("path", String, nullable=False),  # relative to the home folder, when inside it
    Column("digest", String, nullable=False),
    Column("lang", String, nullable=False),
    Column("model", String, nullable=False),
    Column("run", String, index=True),
    Column("parent", String),
    Column("created", Double, nullable=False),
)

cycles = Table(
    "cycles",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("cycle", Integer, primary_key=True),
    Column("phase", String, nullable=False),
    Column("failures", Integer),
    Column("trained_on", Integer),
    Column("value", Double, nullable=False),
    Column("checkpoint", ForeignKey("checkpoints.id"), nullable=False),
)

corpora = Table(
    "corpora",
    metadata,
    Column("fingerprint", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("sentences", Integer, nullable=False),
    Column("licence", String, nullable=False),
)

trained_on = Table(
    "trained_on",
    metadata,
    Column("checkpoint", ForeignKey("checkpoints.id"), primary_key=True),
    Column("corpus", ForeignKey("corpora.fingerprint"), primary_key=True),
)

benchmarks = Table(
    "benchmarks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("corpus", ForeignKey("corpora.fingerprint"), nullable=False),
    Column("metric", String, nullable=False),
    Column("signature", String, nullable=False),
    UniqueConstraint("corpus", "signature"),
)

evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("checkpoint", ForeignKey("checkpoints.id"), nullable=False),
    Column("benchmark", ForeignKey("benchmarks.id"), nullable=False),
    Column("role", String, nullable=False),
    Column("decoding", String, nullable=False),  # JSON with sorted keys, so that it compares
    Column("value", Double, nullable=False),
    Column("score", JSON, nullable=False),
    Column("created", Double, nullable=False),
    UniqueConstraint("checkpoint", "benchmark", "role", "decoding"),
    Index("ix_evaluations_benchmark", "benchmark", "value"),
)
