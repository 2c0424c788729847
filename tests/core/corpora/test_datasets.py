"""`gecp data list|get`, against a server on loopback."""

import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import pytest

import gecp
from gecp_en import datasets

M2 = b"S He go .\nA 1 2|||SVA|||goes|||REQUIRED|||-NONE-|||0\n"
MEMBER = "conll14st-test-data/noalt/official-2014.combined.m2"
PADDING = {"padding": Random(0).randbytes(300_000)}


def tar(members, link=None):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        if link:
            info = tarfile.TarInfo(MEMBER)
            info.type, info.linkname = tarfile.SYMTYPE, str(link)
            archive.addfile(info)
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


ARCHIVE = tar(PADDING | {MEMBER: M2})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, start = self.server, 0
        if self.path == "/moved":
            self.send_response(302)
            self.send_header("Location", server.url)
            self.end_headers()
            return
        tag = f'"{hashlib.sha256(server.body).hexdigest()}"'
        if self.headers["Range"] and self.headers["If-Range"] == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        server.starts.append(start)
        self.send_response(server.status or (server.range_status if start else 200))
        self.send_header("Content-Length", str(len(server.body) - start))
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(server.body[start : server.cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the address of `conll14`."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.starts = ARCHIVE, []
    server.cut, server.status, server.range_status = None, None, 206
    server.url = f"http://127.0.0.1:{server.server_port}/data.tar.gz"
    monkeypatch.setattr(datasets, "CONLL14", replace(datasets.CONLL14, url=server.url))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def get(cli):
    return lambda *flags: cli("data", "get", "conll14", "--accept", "--json", *flags)


def test_every_listed_set_has_its_terms_and_citation(cli):
    listed = cli("data", "list", "--json").json
    assert {"conll14", "wi-train", "jfleg-test", "nlpcc18-test", "mucgec-dev"} < {
        d["name"] for d in listed
    }
    assert all(d["licence"] and d["citation"] and not d["fetched"] for d in listed)
    assert "conll14" not in cli("data", "list", "--lang", "zh").out


def test_restricted_terms_are_shown_and_need_consent(cli, server):
    result = cli("data", "get", "conll14")
    assert (result.status, server.starts) == (2, [])
    assert all(part in result.err for part in ("research only", "Ng et al.", "--accept"))


@pytest.mark.parametrize(("answer", "status"), [(True, 0), (False, 2)])
def test_a_terminal_is_asked_for_consent(cli, monkeypatch, server, answer, status):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("gecp.cli.data.confirm", lambda *_, **__: answer)
    assert (cli("data", "get", "conll14").status, len(server.starts)) == (status, int(answer))


def test_a_fetched_set_works_by_name_with_its_metric_and_licence(get, cli, server, monkeypatch):
    assert "gecp data get conll14" in cli("data", "stats", "conll14").err
    assert get().json["sentences"] == get().json["sentences"] == len(server.starts) == 1
    run = gecp.train("en", model="dictionary", train="conll14", dev="conll14")
    (corpus,) = cli("registry", "show", run.checkpoint, "--json").json["corpora"]
    assert (corpus["name"], corpus["licence"]) == ("conll14", "Treat as research only")
    monkeypatch.setattr(datasets, "CONLL14", replace(datasets.CONLL14, metric="gleu"))
    assert gecp.score("conll14", ["He goes ."]).metric == "gleu"


@pytest.mark.parametrize("changed", [False, True])
def test_a_broken_download_goes_on_unless_the_file_has_changed(get, server, changed):
    server.cut = 100_000
    assert "Run the command again" in get().err
    server.cut = None
    if changed:
        server.body = tar({MEMBER: M2} | PADDING)
    assert get().json["sentences"] == 1
    assert server.starts == [0, 0 if changed else 100_000]


def test_a_download_starts_again_if_the_server_refuses_the_range(get, server):
    server.cut = 100_000
    assert "Run the command again" in get().err
    server.cut, server.range_status = None, 416
    assert get().json["sentences"] == 1
    assert server.starts == [0, 100_000, 0]


def test_a_redirected_download_resumes(get, server):
    moved, server.cut = server.url.replace("data.tar.gz", "moved"), 100_000
    assert "Run the command again" in get("--url", moved).err
    server.cut = None
    assert get("--url", moved).json["sentences"] == 1
    assert server.starts == [0, 100_000]


def test_a_path_given_as_the_address_is_refused(get, write):
    assert "no web address" in get("--url", write("mine", ARCHIVE).as_uri()).err


def test_a_missing_page_and_a_page_that_is_no_archive_are_reported(get, server):
    good, server.status = server.body, 404
    assert "HTTP Error 404" in get().err
    server.body, server.status = b"<html>Sign in</html>", None
    assert "no whole tar or zip archive" in get().err
    server.body = good
    assert get("--url", server.url).json["sentences"] == 1


def test_a_wrong_checksum_is_refused_and_nothing_is_kept(get, monkeypatch, cli):
    for digest, status in ("0" * 64, 2), (hashlib.sha256(M2).hexdigest(), 0):
        files = dict.fromkeys(datasets.CONLL14.files, digest)
        monkeypatch.setattr(datasets, "CONLL14", replace(datasets.CONLL14, files=files))
        assert get().status == cli("data", "stats", "conll14").status == status


@pytest.mark.parametrize(
    "archive",
    [tar({MEMBER: M2}), zipped({MEMBER: M2}), zipped({"inner.tar.gz": tar({MEMBER: M2})})],
    ids=["tar", "zip", "nested"],
)
def test_the_users_own_archive_replaces_the_download(get, write, server, archive):
    assert get("--archive", write("mine", archive)).json["sentences"] == 1
    assert server.starts == []


def test_paths_and_links_in_an_archive_reach_nothing_outside(get, write, tmp_path, home):
    secret = write("secret", M2)
    assert "does not hold" in get("--archive", write("links", tar({}, link=secret))).err
    members = {f"../../../{MEMBER}": M2, f"{tmp_path}/planted": b"x", "../planted": b"x"}
    assert get("--archive", write("paths", tar(members))).status == 0
    assert {path.name for path in tmp_path.iterdir()} == {"secret", "links", "paths", "home"}
    assert [path.name for path in home.rglob("*.*")] == ["official-2014.combined.m2"]


def test_an_oversized_download_or_member_is_refused(get, write, monkeypatch):
    monkeypatch.setattr("gecp.corpora.download.MAX_BYTES", 1000)
    monkeypatch.setattr("gecp.corpora.archives.MAX_BYTES", 1000)
    assert "over the limit" in get().err
    assert "is over" in get("--archive", write("big", tar({MEMBER: M2 * 100}))).err
