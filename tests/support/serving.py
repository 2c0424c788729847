"""Helpers for the tests of the server."""

import json
import re
import time

from playwright.sync_api import expect

expect.set_options(timeout=20_000)

TOKEN = "a token that is long enough"


def correct(client, text="She go.", **more):
    return client.post(
        "/v1/correct",
        content=json.dumps({"text": text, **more}),
        headers={"content-type": "application/json"},
    )


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def queued(client):
    return float(re.search(r"^gecp_queue (\S+)", client.get("/metrics").text, re.MULTILINE)[1])


SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def checked(page, marks=None):
    """Wait until the page shows the server's answer, with these underlined texts."""
    expect(page.locator("#status")).to_have_attribute("data-phase", "checked")
    if marks is not None:
        expect(page.locator("#marks mark")).to_have_text(marks)


def point_at(mark):
    """Return the middle of an underline, over which the textarea lies."""
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
