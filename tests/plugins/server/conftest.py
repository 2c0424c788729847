import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from gecp_server.app import create_app
from gecp_server.settings import ServerSettings


@contextmanager
def running(settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(settings), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=30) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Starts a server on loopback, and gives a client of it."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(ServerSettings(**settings)))


@pytest.fixture
def runs(train_dictionary):
    knows = {"have": "has", "cat": "a cat"}
    return {
        "en": train_dictionary(settings={"dictionary.knows": knows}),
        "zh": train_dictionary("zh"),
    }


@pytest.fixture
def client(runs, serve):
    return serve()
