"""The server behind nginx with TLS, set up as the manual says."""

import os
import socket
import ssl
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from support.manual import blocks
from support.serving import TOKEN, checked, until

pytestmark = pytest.mark.external


@pytest.fixture
def proxied(runs, serve, tmp_path):
    """Gives the proxy's address, a client of the server itself, and the proxy's certificate."""
    client, certificate = serve(token=TOKEN), tmp_path / "gecp.crt"
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=gecp -keyout gecp.key -out gecp.crt"
    )
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (site,) = blocks("docs/how-to/serve.md", "nginx")
    site = site.replace("443", f"127.0.0.1:{port}").replace("/etc/ssl", str(tmp_path))
    site = site.replace("http://127.0.0.1:8081", str(client.base_url))
    folders = "".join(
        f"{kind}_temp_path .;" for kind in "client_body proxy fastcgi uwsgi scgi".split()
    )
    process = "daemon off; master_process off; pid nginx.pid; events {}"
    (tmp_path / "nginx.conf").write_text(f"{process} http {{ access_log off; {folders} {site} }}")
    command = "nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "errors.log"
    with subprocess.Popen(command, env={"PATH": f"{os.environ['PATH']}:/usr/sbin"}) as nginx:
        try:
            until(lambda: nginx.poll() is not None or (tmp_path / "nginx.pid").exists())
            yield f"https://127.0.0.1:{port}/gecp", client, certificate
        finally:
            nginx.terminate()


def test_an_editor_reaches_it_under_a_path(proxied):
    address, _, certificate = proxied
    form = {"language": "zh-CN", "text": "我门去公园。" * 8000}
    with httpx.Client(
        verify=ssl.create_default_context(cafile=certificate), trust_env=False
    ) as tls:
        assert tls.post(f"{address}/v2/check", data=form).status_code == 401
        form |= {"apiKey": TOKEN, "text": "我门去公园。" + "好" * 49_000}
        assert len(tls.post(f"{address}/v2/check", data=form, timeout=60).json()["matches"]) == 1


def test_the_page_works_and_explains_a_bad_gateway(proxied, visit):
    address, client, _ = proxied
    page = visit(address)
    page.fill("#token", TOKEN)
    page.keyboard.press("Enter")
    page.fill("#text", "She go.")
    checked(page, ["go"])
    client.stop()
    page.keyboard.type(" x")
    expect(page.locator("#notices")).to_contain_text("in place of the server, with status 502")
    expect(page.get_by_role("button", name="Try again")).to_be_in_viewport()
