import os
import re
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import httpx
import pytest
from playwright.sync_api import sync_playwright

import gecp
from gecp_server.app import create_app
from gecp_server.connections import http_server
from gecp_server.settings import ServerSettings
from support.dictionary import Lookup


@contextmanager
def running(settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Without this, every response waits 40 ms for a delayed acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = http_server(create_app(settings))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"

        def stop():
            server.should_exit = True
            thread.join()

        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=30) as client:
                client.stop = stop
                yield client
        finally:
            stop()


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


@pytest.fixture
def gate(client, monkeypatch):
    """After `close`, the model records each batch and waits until the event is set."""
    predict, event = Lookup.predict, threading.Event()
    event.batches = []

    def waiting(self, sentences, threshold):
        event.batches.append([sentence.text for sentence in sentences])
        assert event.wait(30)
        if any("secret" in sentence.text for sentence in sentences):
            raise ValueError(str(sentences))
        return predict(self, sentences, threshold)

    event.close = lambda: monkeypatch.setattr(Lookup, "predict", waiting)
    yield event
    event.set()


@pytest.fixture(scope="module")
def screen():
    """The environment of a private X display. Only there can Firefox get a real double-click."""
    command = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        yield os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
        display.terminate()


@pytest.fixture(scope="module")
def launch(screen):
    """Starts each of Debian's browsers once."""
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:

        @cache
        def start(name):
            program = shutil.which(name)
            assert program, f"Install {name}."
            if name == "chromium":
                return playwright.chromium.launch(executable_path=program, args=flags)
            direct = {"network.proxy.type": 0, "network.dns.forceResolve": "127.0.0.1"}
            return playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs=direct,
                headless=False,
                env=screen,
            )

        yield start


@pytest.fixture
def browser(launch):
    return launch("chromium")


@pytest.fixture
def visit(browser):
    """Afterwards, no script has failed or been injected, and nothing was loaded from elsewhere."""
    context, faults, addresses = browser.new_context(ignore_https_errors=True), [], []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: addresses.append(request.url))

    def open_page(client, path="/"):
        page.goto(f"{getattr(client, 'base_url', client)}{path}")
        return page

    yield open_page
    ran = page.evaluate("window.ran")
    context.close()
    assert (faults, ran) == ([], None)
    assert all(re.match(r"https?://127.0.0.1:|data:", address) for address in addresses)
