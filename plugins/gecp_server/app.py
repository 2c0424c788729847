"""Builds the FastAPI application from the routes and the middleware."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from gecp import GecpError
from gecp.plugin import log
from gecp_server import api, browsing, languagetool
from gecp_server.guard import Guard
from gecp_server.responses import AsciiJsonResponse, error_response
from gecp_server.service import Service
from gecp_server.settings import ServerSettings

_PAGE = Path(__file__).parent / "page"
_OBSIDIAN = "app://obsidian.md"  # No web page can have this origin.


def create_app(settings: ServerSettings) -> FastAPI:
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        refreshing = asyncio.create_task(_keep_refreshing(service))
        yield
        refreshing.cancel()

    app = FastAPI(
        title="gecp",
        version=version("gecp"),
        lifespan=lifespan,
        default_response_class=AsciiJsonResponse,
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere.
        redoc_url=None,
    )
    for module in (api, browsing, languagetool):
        app.include_router(module.routes(service))
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return FileResponse(_PAGE / "docs.html")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer as soon as the models are loaded."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Give the server's metrics in Prometheus's format."""
        return Response(generate_latest(service.metrics), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        path = request.scope["path"]
        response = error_response(path, error.status_code, f"{error.detail}. See /docs.")
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
        return error_response(request.scope["path"], 422, f"{'; '.join(causes)}. See /docs.")

    app.add_middleware(Guard, service=service)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=[_OBSIDIAN, *settings.origins],
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
    )
    return app


async def _keep_refreshing(service: Service) -> None:
    """Switch models when an alias or `best` moves to another checkpoint."""
    last_problem = ""
    while True:
        await asyncio.sleep(service.settings.refresh_seconds)
        try:
            await asyncio.to_thread(service.pool.refresh)
        except Exception as error:  # The registry may be unreachable for a while.
            problem = str(error) if isinstance(error, GecpError) else repr(error)
            if problem != last_problem:
                log.warning(f"Serving on with the same checkpoints. {problem}")
            last_problem = problem
