"""Fills the registry with many scores, in bulk."""

from random import Random

from gecp_registry import schema, tables
from gecp_registry.database import Database


def fill(url, scores, benchmarks):
    """The upgrade from the first schema then works the standings out."""
    rng, database, count = Random(0), Database(url), scores // 2
    fixed = {"path": "nowhere", "digest": "", "lang": "en", "created": 0}
    rows = {
        tables.corpora: [
            {"fingerprint": str(n), "name": f"set {n}", "sentences": 1, "licence": "MIT"}
            for n in range(benchmarks)
        ],
        tables.benchmarks: [
            {"id": n + 1, "corpus": str(n), "metric": "m2", "signature": "m2"}
            for n in range(benchmarks)
        ],
        tables.checkpoints: [{"id": f"c{n}", "model": f"m{n % 3}", **fixed} for n in range(count)],
        tables.evaluations: [
            {
                "checkpoint": f"c{n // 2}",
                "benchmark": rng.randint(1, benchmarks),
                "value": rng.random(),
            }
            | {"role": ("dev", "test")[n % 2], "decoding": "{}", "score": {}, "created": 0}
            for n in range(scores)
        ],
    }
    with database.writing() as connection:
        schema.migrate(connection, "0001")
        for table, values in rows.items():
            connection.execute(table.insert(), values)
        schema.migrate(connection, schema.SCHEMA)
