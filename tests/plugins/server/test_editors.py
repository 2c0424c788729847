"""What editors send. GECP_TEST_LTEX is a conda prefix with LTeX+ and its Java."""

import json
import os
import subprocess
from pathlib import Path

import pytest

FORM = {"language": "en-US", "text": "She go home."}
CLIENT = """
import java.net.URI;
import java.net.http.*;

class Check {
  public static void main(String[] given) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(given[0]))
        .POST(HttpRequest.BodyPublishers.ofString("language=en-US&text=She+go+home.")).build();
    var client = HttpClient.newHttpClient();
    for (int n = 0; n < 2; n++)
      System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
  }
}
"""


@pytest.fixture
def run(tmp_path):
    prefix = os.environ.get("GECP_TEST_LTEX")
    assert prefix, "Set GECP_TEST_LTEX."
    path = f"{Path(prefix, 'bin')}:{os.environ['PATH']}"
    environment = {"CONDA_PREFIX": prefix, "PATH": path, "HOME": str(tmp_path)}
    return lambda *words: subprocess.run(words, env=environment, capture_output=True, text=True)


def test_a_post_that_offers_an_upgrade_keeps_its_body(client):
    headers = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    assert len(client.post("/v2/check", data=FORM, headers=headers).json()["matches"]) == 1


@pytest.mark.external
def test_javas_own_client_gets_the_match(client, run, write):
    done = run("java", write("Check.java", CLIENT), f"{client.base_url}/v2/check")
    assert [len(json.loads(line)["matches"]) for line in done.stdout.splitlines()] == [1, 1]


@pytest.mark.external
def test_ltex_corrects_latex_and_honours_its_dictionary(
    train_dictionary, serve, run, write, monkeypatch
):
    monkeypatch.setattr("support.dictionary.TYPE", "R:SPELL")
    train_dictionary(settings={"dictionary.knows": {"hom": "home", "recieve": "receive"}})
    settings = {
        "languageToolHttpServerUri": str(serve().base_url),
        "dictionary": {"en-US": ["recieve"]},
    }
    paper = write("paper.tex", "We \\emph{recieve} it, $x$ is at hom.\n")
    done = run(
        Path(os.environ["GECP_TEST_LTEX"], "libexec/ltex-ls/bin/ltex-cli-plus"),
        "--client-configuration",
        write("c.json", json.dumps(settings)),
        paper,
    )
    assert "Use 'home'" in done.stdout and "receive" not in done.stdout, done


def test_an_add_on_that_asks_in_both_modes_gets_each_match_once(client):
    answers = [
        client.post("/v2/check", data=FORM | {"mode": mode})
        for mode in ("allButTextLevelOnly", "textLevelOnly", "all", "other")
    ]
    assert [len(answer.json()["matches"]) for answer in answers[:3]] == [1, 0, 1]
    assert (answers[3].status_code, "'mode' must be" in answers[3].text) == (400, True)


def test_spelling_has_a_dictionarys_rule_and_its_former_id_still_disables_it(client, monkeypatch):
    monkeypatch.setattr("support.dictionary.TYPE", "R:SPELL")
    (match,) = client.post("/v2/check", data=FORM).json()["matches"]
    assert match["rule"]["id"].startswith("MORFOLOGIK_")
    for rule in (match["rule"]["id"], "GECP_R_SPELL"):
        assert not client.post("/v2/check", data=FORM | {"disabledRules": rule}).json()["matches"]


def test_obsidian_may_read_the_answer(client):
    answer = client.post("/v2/check", data=FORM, headers={"origin": "app://obsidian.md"})
    assert answer.headers["access-control-allow-origin"] == "app://obsidian.md"
