"""Read-only routes for the registry. No response holds a path or a run's settings."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Path, Query

from gecp.plugin.runs import Json, open_store
from gecp_server.api import ERROR_RESPONSES
from gecp_server.queries import RegistryQueries, open_registry
from gecp_server.responses import RefusalError
from gecp_server.service import Service

_MAX_LISTED = 200
_Id = Annotated[str, Path(max_length=200)]
_RUN_KEYS = "run name status lang model method created checkpoint remark cycles".split()


def routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1/registry", responses=ERROR_RESPONSES)

    def queries() -> RegistryQueries:
        if service.settings.checkpoints:
            raise RefusalError(404, "With --checkpoint, the server does not show the registry.")
        return open_registry()

    @router.get("/benchmarks")
    def benchmarks() -> list[Json]:
        """List the latest 200 benchmarks, with dev sets first."""
        return [*map(asdict, queries().benchmarks()[:_MAX_LISTED])]

    @router.get("/leaderboard")
    def leaderboard(
        benchmark: Annotated[int, Query(ge=1, le=2**31 - 1)],
        lang: Annotated[str, Query(max_length=200)],
    ) -> list[Json]:
        """List the best 200 checkpoints on a benchmark, with their aliases and runs' names."""
        registry = queries()
        aliases, names = registry.aliases(lang), {r.run: r.name for r in registry.runs(lang=lang)}
        served = {model.id for model in service.pool.served}
        return [
            asdict(entry)
            | {"served": entry.checkpoint in served}
            | {"aliases": [a.alias for a in aliases if a.checkpoint == entry.checkpoint]}
            | {"name": names.get(entry.run)}
            for entry in registry.leaderboard(benchmark=benchmark, lang=lang)[:_MAX_LISTED]
        ]

    @router.get("/lineage/{checkpoint}")
    def lineage(checkpoint: _Id) -> list[Json]:
        """List a checkpoint's ancestors, the checkpoint itself, and its descendants."""
        registry = queries()
        if checkpoint not in {row.checkpoint for row in registry.checkpoints(removed=True)}:
            raise RefusalError(404, "No checkpoint has that id.")
        return [*map(asdict, registry.lineage(checkpoint))]

    @router.get("/runs/{run}")
    def run(run: _Id) -> Json:
        """Describe a run and its cycles."""
        registry = queries()
        if open_store().find_run(run) is None:
            raise RefusalError(404, "No run has that id.")
        description = registry.show(run)
        return {key: description[key] for key in _RUN_KEYS}

    return router
