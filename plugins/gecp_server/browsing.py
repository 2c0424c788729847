"""The registry, to read. No answer has a path or a run's settings."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query

from gecp.plugin.runs import Json, open_store
from gecp_server.api import PROBLEMS
from gecp_server.service import Service
from gecp_server.settings import RefusalError

_LISTED = 200
_Id = Annotated[str, Path(max_length=200)]
_OF_A_RUN = (
    "run",
    "name",
    "status",
    "lang",
    "model",
    "method",
    "created",
    "checkpoint",
    "remark",
    "cycles",
)


def routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1/registry", responses=PROBLEMS)

    def registry() -> Any:
        if service.settings.checkpoints:
            raise RefusalError(404, "With --checkpoint, the server does not show the registry.")
        return open_store().queries()

    @router.get("/benchmarks")
    def benchmarks() -> list[Json]:
        """The latest 200, dev sets first."""
        return [*map(asdict, registry().benchmarks()[:_LISTED])]

    @router.get("/leaderboard")
    def leaderboard(
        benchmark: Annotated[int, Query(ge=1, le=2**31 - 1)],
        lang: Annotated[str, Query(max_length=200)],
    ) -> list[Json]:
        """The first 200 on one benchmark, with their aliases and their runs' names."""
        own = registry()
        aliases, names = own.aliases(lang), {run.run: run.name for run in own.runs(lang=lang)}
        return [
            asdict(entry)
            | {"aliases": [a.alias for a in aliases if a.checkpoint == entry.checkpoint]}
            | {"name": names.get(entry.run)}
            for entry in own.leaderboard(benchmark=benchmark, lang=lang)[:_LISTED]
        ]

    @router.get("/lineage/{checkpoint}")
    def lineage(checkpoint: _Id) -> list[Json]:
        """A checkpoint's ancestors, itself, and its descendants."""
        own = registry()
        if checkpoint not in {row.checkpoint for row in own.checkpoints(removed=True)}:
            raise RefusalError(404, "No checkpoint has that id.")
        return [*map(asdict, own.lineage(checkpoint))]

    @router.get("/runs/{run}")
    def run(run: _Id) -> Json:
        """A run and its cycles."""
        own = registry()
        if open_store().find_run(run) is None:
            raise RefusalError(404, "No run has that id.")
        shown = own.show(run)
        return {key: shown[key] for key in _OF_A_RUN}

    return router
