"""`best` does the same work however many scores there are. tests/benchmarks has its time."""

import pytest
from sqlalchemy import Engine, event

from gecp_registry import Registry
from support.scores import fill


@pytest.mark.parametrize("per_benchmark", [10, 10**6])
def test_best_takes_as_many_steps_of_sqlite_with_thirty_times_the_scores(
    tmp_path, monkeypatch, per_benchmark
):
    steps = []

    def count(connection, _):
        connection.set_progress_handler(lambda: steps.append(None), 10)

    found = []
    for scores in (500, 15_000):
        monkeypatch.setenv("GECP_DATABASE_URL", url := f"sqlite:///{tmp_path}/{scores}.db")
        fill(url, scores, max(scores // per_benchmark, 1))
        registry = Registry()
        event.listen(Engine, "connect", count)
        try:
            for filters in ({}, {"lang": "en"}, {"model": "m1"}, {"metric": "m2"}):
                registry.best(**filters)
        finally:
            event.remove(Engine, "connect", count)
        found.append(len(steps))
        steps.clear()
        assert registry.best().checkpoint == registry.leaderboard()[0].checkpoint
    assert 0 < found[1] < 1.2 * found[0]
