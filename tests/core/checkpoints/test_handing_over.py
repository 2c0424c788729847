"""Model cards, exports for others, and checkpoints on a hub that the test runs on loopback."""

import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub
import pytest
import transformers

import gecp
from gecp.plugin import Checkpoint
from support.dictionary import Lookup

COMMIT = "c" * 40


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves the folder that it gives as the repository `team/model`."""
    folder = tmp_path / "repository"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path, files = unquote(urlsplit(self.path).path), sorted(folder.iterdir())
            name = path.rpartition("/")[2]
            if "/team/model/tree/" in path:
                sized = [{"path": f.name, "size": f.stat().st_size} for f in files]
                body = json.dumps([{"type": "file", "oid": COMMIT, **f} for f in sized]).encode()
            elif path.startswith("/api/models/team/model"):
                siblings = [{"rfilename": file.name} for file in files]
                body = json.dumps(
                    {"id": "team/model", "sha": COMMIT, "siblings": siblings}
                ).encode()
            elif path.startswith("/team/model/resolve/") and (folder / name).is_file():
                body = (folder / name).read_bytes()
            else:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            return self.wfile.write(body * (self.command == "GET"))

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address, constants = f"http://127.0.0.1:{server.server_port}", huggingface_hub.constants
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        huggingface_hub.close_session()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def test_a_card_has_the_data_licences_settings_and_scores_and_no_path(
    train_dictionary, pairs, tmp_path
):
    run = train_dictionary(name="a|b", settings={"licence": "CC BY 4.0"})
    card = (run.path / "README.md").read_text("utf-8")
    assert "| en.tsv | 7 | CC BY 4.0 |" in card and "learns = 100" in card
    assert (
        f"| dev | m2 | {100 * run.dev.value:.2f} |" in card and str(pairs["en"].parent) not in card
    )
    assert huggingface_hub.ModelCard(card).data.language == "en"
    gecp.evaluate(run.checkpoint, pairs["en"], metric="gleu")
    copy = gecp.export(run.checkpoint, tmp_path / "copy", format="checkpoint")
    assert "| test | gleu |" in (copy.path / "README.md").read_text("utf-8")
    assert copy.manifest == Checkpoint.open(run.path).manifest
    (copy.path / "README.md").write_text("Mine.")
    assert train_dictionary(start=copy.path).dev.value == run.dev.value


def test_a_card_survives_an_export_on_another_machine(train_dictionary, tmp_path, monkeypatch):
    run = train_dictionary()
    monkeypatch.setenv("GECP_HOME", str(tmp_path / "other"))
    copy = gecp.export(run.path, tmp_path / "copy", format="checkpoint")
    assert (copy.path / "README.md").read_bytes() == (run.path / "README.md").read_bytes()


def test_a_checkpoint_loads_by_its_hub_name_and_later_offline(hub, train_dictionary, monkeypatch):
    gecp.export(train_dictionary().path, hub, format="checkpoint")
    assert gecp.load("team/model").correct(["She go."])[0].corrected == "She goes."
    with pytest.raises(gecp.GecpError, match="the hub gives no gecp checkpoint"):
        gecp.load("team/other")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    for name in ("team/model", f"team/model@{COMMIT}"):
        assert gecp.load(name).correct(["She go."])[0].corrected == "She goes."


def test_a_hub_checkpoint_must_be_whole_and_must_keep_the_text_here(
    hub, train_dictionary, monkeypatch
):
    gecp.export(train_dictionary().path, hub, format="checkpoint")
    table = (hub / "table.json").read_bytes()
    (hub / "table.json").write_text("{}")
    with pytest.raises(gecp.GecpError, match="checksum"):
        gecp.load("team/model")
    (hub / "table.json").write_bytes(table)
    monkeypatch.setattr(Lookup, "remote", True, raising=False)
    with pytest.raises(gecp.GecpError, match="would send your text"):
        gecp.load("team/model")


def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    with pytest.raises(gecp.GecpError, match="No checkpoint, alias or folder"):
        gecp.load("runs/missing")


@pytest.mark.parametrize("network", ["bart", "t5"])
def test_a_seq2seq_runs_in_plain_transformers_as_its_card_says(network, seq2seqs, tmp_path, capsys):
    gecp.export(seq2seqs(network), tmp_path / "plain", format="transformers")
    code = (tmp_path / "plain/README.md").read_text("utf-8").split("```")[1].removeprefix("python")
    for source in ("She go home .", "I have cat ."):
        exec(
            code.replace("FOLDER_OR_HUB_NAME", f"{tmp_path}/plain").replace(
                "Your sentence .", source
            )
        )
        (own,) = gecp.load(seq2seqs(network), engine="reference").correct([source], tokenized=True)
        assert capsys.readouterr().out.replace(" ", "") == own.corrected.replace(" ", "") + "\n"
        assert own.edits


def test_other_networks_fail_loudly_in_transformers(taggers, seq2seqs, tmp_path):
    for folder in (taggers["en"], seq2seqs("bert")):
        with pytest.raises(OSError, match=r"only-gecp\.load"):
            transformers.AutoModelForMaskedLM.from_pretrained(folder)
        with pytest.raises(gecp.GecpError, match="Use --format checkpoint"):
            gecp.export(folder, tmp_path / "plain", format="transformers")
