import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

import gecp
from gecp_server.app import create_app
from gecp_server.settings import ServerSettings


@contextmanager
def running(settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Without this, every response waits 40 ms for a delayed acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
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


@pytest.fixture(scope="module")
def shared_server(dictionary_plugin, pairs, tmp_path_factory):
    """A home folder with a run for each language, those runs, and a client of their server."""
    home = tmp_path_factory.mktemp("served")
    settings = {"en": {"dictionary.knows": {"have": "has", "cat": "a cat"}}, "zh": {}}
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GECP_HOME", str(home))
            runs = {
                lang: gecp.train(
                    lang, model="dictionary", train=data, dev=data, settings=settings[lang]
                )
                for lang, data in pairs.items()
            }
            # It must never refresh, or it would follow the registry of whichever test is running.
            client = stack.enter_context(running(ServerSettings(refresh_seconds=10**6)))
        yield home, runs, client


@pytest.fixture
def runs(shared_server, home):
    """A run for each language. The test's home folder is a copy of theirs, so it may change."""
    original, runs, _ = shared_server
    shutil.copytree(original, home, dirs_exist_ok=True)
    return runs


@pytest.fixture
def client(shared_server, runs):
    return shared_server[2]


@pytest.fixture
def serve():
    """Starts another server on loopback, and gives a client of it."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(ServerSettings(**settings)))
