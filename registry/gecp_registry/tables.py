"""The tables. A change here needs a migration, and a frozen database in the tests."""

from sqlalchemy import Dialect
from sqlalchemy.schema import Column, ForeignKey, Index, MetaData, Table, UniqueConstraint
from sqlalchemy.types import JSON, Double, Integer, String, TypeDecorator


class Text(TypeDecorator[str]):
    """Escapes NULs and lone surrogates, which file names and errors may hold but no database
    stores."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\\0").encode(errors="backslashreplace").decode()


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
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("lang", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("method", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("fingerprints", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("error", Text),
    Column("created", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("owner", Text),
    Column("heartbeat", Double),
)

stages = Table(
    "stages",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("result", JSON, nullable=False),
    Column("created", Double, nullable=False),
)

# `run` and `parent` are not foreign keys, since a checkpoint folder may come from another registry.
checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", Text, primary_key=True),
    Column("path", Text, nullable=False),  # relative to the home folder, when inside it
    Column("digest", Text, nullable=False),
    Column("lang", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("run", Text, index=True),
    Column("parent", Text, index=True),
    Column("created", Double, nullable=False),
    Column("removed", Double),  # when its folder was removed
)

# A checkpoint that was made from several has its first parent in `checkpoints`, and the rest here.
other_parents = Table(
    "other_parents",
    metadata,
    Column("checkpoint", ForeignKey("checkpoints.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("parent", Text, nullable=False, index=True),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("lang", Text, primary_key=True),
    Column("checkpoint", ForeignKey("checkpoints.id"), nullable=False),
    Column("moved", Double, nullable=False),
)

# A `subject` is the id of a run or of a checkpoint.
notes = Table(
    "notes",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("note", Text, nullable=False),
)

tags = Table(
    "tags",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("tag", Text, primary_key=True),
)

cycles = Table(
    "cycles",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("cycle", Integer, primary_key=True),
    Column("phase", Text, nullable=False),
    Column("failures", Integer),
    Column("trained_on", Integer),
    Column("value", Double, nullable=False),
    Column("checkpoint", ForeignKey("checkpoints.id"), nullable=False),
)

corpora = Table(
    "corpora",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("sentences", Integer, nullable=False),
    Column("licence", Text, nullable=False),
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
    Column("metric", Text, nullable=False),
    Column("signature", Text, nullable=False),
    UniqueConstraint("corpus", "signature"),
)

evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("checkpoint", ForeignKey("checkpoints.id"), nullable=False),
    Column("benchmark", ForeignKey("benchmarks.id"), nullable=False),
    Column("role", Text, nullable=False),
    Column("decoding", Text, nullable=False),  # JSON with sorted keys, so that it compares
    Column("value", Double, nullable=False),
    Column("score", JSON, nullable=False),
    Column("created", Double, nullable=False),
    UniqueConstraint("checkpoint", "benchmark", "role", "decoding"),
    Index("ix_evaluations_benchmark", "benchmark", "value"),
)

# `leader`, `last_dev` and `last` are the ids of the best, latest dev (or 0) and latest evaluation.
# In each language, the benchmark with the highest `promoted` decides `best`.
standings = Table(
    "standings",
    metadata,
    Column("benchmark", ForeignKey("benchmarks.id"), primary_key=True),
    Column("lang", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("leader", ForeignKey("evaluations.id"), nullable=False),
    Column("last_dev", Integer, nullable=False),
    Column("last", Integer, nullable=False),
    Column("promoted", Integer, nullable=False, server_default="0"),
    Index("ix_standings_lang", "lang", "promoted", "last_dev", "last"),
)
