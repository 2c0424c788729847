"""The time of `best` with 1,000 and with 100,000 scores.

Usage: python tests/benchmarks/registry.py [URL of a PostgreSQL server to make databases on]
"""

import os
import statistics
import sys
import tempfile
import timeit
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import create_engine, make_url

sys.path.insert(0, str(Path(__file__).parents[1]))

from gecp_registry import Registry
from support.scores import fill


@contextmanager
def empty_database(server):
    if not server:
        with tempfile.TemporaryDirectory() as folder:
            yield f"sqlite:///{folder}/registry.db"
        return
    url = make_url(server).set(drivername="postgresql+psycopg")
    name = f"gecp_benchmark_{os.getpid()}"
    with create_engine(url, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def milliseconds(server, scores, benchmarks):
    with empty_database(server) as url:
        fill(url, scores, benchmarks)
        os.environ["GECP_DATABASE_URL"] = url
        times = timeit.repeat(lambda: Registry().best(lang="en"), number=1, repeat=41)
    return 1000 * statistics.median(times)


for server in (None, *sys.argv[1:]):
    for title, each in (("one benchmark", 10**6), ("a benchmark for every 10", 10)):
        few, many = (milliseconds(server, n, max(n // each, 1)) for n in (1000, 100_000))
        kind = "PostgreSQL" if server else "SQLite"
        print(f"{kind}, {title}: {few:.1f} ms, {many:.1f} ms, ratio {many / few:.2f}")
