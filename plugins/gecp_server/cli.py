"""The command `gecp serve`."""

import os
import socket
from functools import partial
from typing import Annotated, Any

from typer import Option

from gecp import GecpError
from gecp.plugin import log
from gecp.plugin.commands import CONTROLS, EngineOption, with_controls, with_options
from gecp_server.app import create_app
from gecp_server.connections import http_server
from gecp_server.settings import ServerSettings, is_loopback

TOKEN = "GECP_SERVER_TOKEN"
_SHORTEST_TOKEN = 16
_CHECKPOINT = Option("--checkpoint", metavar="REF", help="Only these. Default: production or best.")
_ORIGIN = Option("--allow-origin", help="A site whose pages may call the server.")


@partial(with_options, options=CONTROLS)
def serve(
    checkpoints: Annotated[list[str] | None, _CHECKPOINT] = None,
    host: Annotated[str, Option(help=f"Beyond loopback, it needs {TOKEN}.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8081,
    no_token: Annotated[bool, Option("--no-token", help="Let anyone in, on any host.")] = False,
    origins: Annotated[list[str] | None, _ORIGIN] = None,
    max_text: Annotated[int, Option(min=1, max=10**6, help="Characters in a request.")] = 50_000,
    max_queue: Annotated[int, Option(min=1, help="Requests that may wait.")] = 256,
    engine: EngineOption = "auto",
    **limits: Any,
) -> None:
    token = None if no_token else os.environ.get(TOKEN, "").strip() or None
    if not (token or no_token or is_loopback(host)):
        raise GecpError(
            f"On {host or 'every address'}, anyone who reaches the port could use the server and "
            f"read the registry. Set {TOKEN} to a secret, or add --no-token."
        )
    if token and len(token) < _SHORTEST_TOKEN:
        raise GecpError(f"{TOKEN} is easy to guess. Give it {_SHORTEST_TOKEN} characters or more.")
    settings = ServerSettings(
        checkpoints=tuple(checkpoints or ()),
        engine=engine,
        limits=with_controls(limits),
        host=host,
        token=token,
        origins=tuple(origin.rstrip("/") for origin in origins or ()),
        max_text=max_text,
        max_queue=max_queue,
    )
    with _listener(host, port) as listener:
        app = create_app(settings)
        listener.listen(2048)
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}/"
        log.info(f"Serving on {url} for browsers and for LanguageTool's clients.")
        http_server(app).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    """Bind the port before any model is loaded, so that a taken port is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise GecpError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error
    return listener
