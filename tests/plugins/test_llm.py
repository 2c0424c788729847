"""The prompted model, against a server of the test's own on loopback, and the critic."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import gecp
from gecp.plugin import Toolkit
from gecp.testing import CriticContract, ModelContract
from gecp_llm.answers import correction
from gecp_llm.critic import variants
from gecp_llm.local import LocalModel

KEY = "sk-not-a-real-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        step = self.server.script.pop(0) if self.server.script else 200
        if step == "slow":
            time.sleep(0.3)
            return
        fixed = body["messages"][-1]["content"].replace(" go ", " goes ").replace(" not ", " ")
        reason = "length" if step == "length" else "stop"
        choice = {"message": {"content": f'Sure! Here it is: "{fixed}"'}, "finish_reason": reason}
        data = json.dumps({"choices": [choice]}) if step in (200, "length") else f"bad key {KEY}"
        self.send_response(step if isinstance(step, int) else 200)
        self.send_header("Retry-After", "7")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("GECP_LLM_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.seen, own.script, own.waits = [], [], []
        monkeypatch.setattr("gecp_llm.endpoint.sleep", own.waits.append)
        threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        yield own
        own.shutdown()


@pytest.fixture
def remote(server, pairs):
    address = f"http://127.0.0.1:{server.server_port}/v1/"
    settings = {"llm.endpoint": address, "llm.name": "mock", "llm.shots": 4}
    return gecp.train("en", model="llm", train=pairs["en"], dev=pairs["en"], settings=settings).path


def test_it_is_shown_examples_and_its_key_is_not_kept(server, remote, cli, write, home):
    result = cli("correct", write("in.txt", "She  go home.\n"), "--checkpoint", remote)
    assert result.out == "She  go home.\n".replace("go", "goes")
    path, authorization, body = server.seen[-1]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "mock")
    assert [m["role"] for m in body["messages"]] == ["system", *["user", "assistant"] * 4, "user"]
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert KEY.encode() not in stored + result.err.encode()


def test_it_never_drops_a_negation(remote):
    (result,) = gecp.load(remote).correct(["She go home, and is not late."])
    assert result.corrected == "She goes home, and is not late."


def test_another_runs_dev_set_is_not_sent_to_it(server, remote, train_dictionary):
    asked = len(server.seen)
    assert "another machine" in train_dictionary().rivals[0].note
    assert len(server.seen) == asked


def test_passing_failures_are_tried_again(server, remote):
    server.script += [429, "slow", "garbage", 503]
    corrector = gecp.load(remote, decoding={"timeout": 0.15})
    assert corrector.correct(["She go home."])[0].corrected == "She goes home."
    assert server.waits[:4] == [7, 2, 4, 7]


@pytest.mark.parametrize(
    ("script", "message"),
    [([401], "Set GECP_LLM_KEY"), ([302], "HTTP 302"), ([500, 500], "failed 2 time(s): HTTP 500")],
)
def test_a_lasting_failure_is_one_line_without_the_key(server, remote, cli, write, script, message):
    server.script, server.seen = list(script), []
    result = cli("correct", write("in.txt", "Hi.\n"), "--checkpoint", remote, "--set", "retries=1")
    assert (result.status, message in result.err, KEY in result.err) == (2, True, False)
    assert len(server.seen) == len(script)


def test_a_cut_off_answer_keeps_the_source(server, remote):
    server.script.append("length")
    corrector = gecp.load(remote)
    assert corrector.correct(["She go home."])[0].edits == ()
    assert corrector.faults == {"cut-off": 1}


@pytest.mark.parametrize(
    ("endpoint", "message"),
    [
        ("http://user:secret@127.0.0.1/v1", "takes no password"),
        ("http://127.0.0.1/v1?key=secret", "takes no password"),
        ("secret", "must be an address"),
    ],
)
def test_an_address_that_could_hold_a_key_is_refused_unquoted(pairs, endpoint, message):
    with pytest.raises(gecp.GecpError, match=message) as error:
        gecp.train("en", model="llm", train=pairs["en"], settings={"llm.endpoint": endpoint})
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "answer",
    [
        "She goes to school.",
        "Sure! Here is the corrected sentence:\n\nShe goes to school.\n\nI changed the verb.",
        'The corrected sentence is "She goes to school."',
        "Original: She go to school.\nCorrected: She **goes** to school.",
        "<think>She go to school. She went to school?</think>\n```\nShe goes to school.\n```",
        "She goes to school. (subject and verb)",
    ],
)
def test_the_sentence_is_found_in_a_chatty_answer(answer):
    assert correction("She go to school.", answer) == "She goes to school."


def test_the_texts_own_marks_stay_and_a_refusal_is_no_correction():
    source = 'Note: he say "no" (twice)'
    assert correction(source, source.replace("say", "says")) == source.replace("say", "says")
    assert correction("他很高心。", "改正：他很高兴。") == "他很高兴。"
    assert correction(source, "I cannot help with that.") is None


@pytest.fixture(scope="module")
def causal(backbone, tmp_path_factory):
    """A tiny GPT-2 with random weights and a chat template."""
    import torch
    import transformers

    tokenizer, folder = (
        transformers.AutoTokenizer.from_pretrained(backbone),
        tmp_path_factory.mktemp("gpt"),
    )
    tokenizer.chat_template = "{% for m in messages %}{{ m.content }} [SEP] {% endfor %}"
    torch.manual_seed(0)
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "bos_token_id": 2, "eos_token_id": 3}
    config = transformers.GPT2Config(vocab_size=len(tokenizer), **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_a_local_model_that_babbles_keeps_the_source(causal, pairs):
    run = gecp.train("en", model="llm", backbone=causal, train=pairs["en"], dev=pairs["en"])
    corrector = gecp.load(run.path)
    assert not any(result.edits for result in corrector.correct(["She go home.", "Hi."]))
    assert corrector.faults.total() == 2


def test_a_sentences_probability_does_not_depend_on_its_batch(causal):
    model, texts = LocalModel(str(causal), "reference"), ["I have a cat at home.", "He is"]
    alone = [model.log_probabilities([text])[0] for text in texts]
    assert model.log_probabilities(texts) == pytest.approx(alone, abs=1e-4)


def test_the_critic_rejects_a_correction_that_has_a_likelier_variant(
    causal, train_dictionary, monkeypatch, pairs, cli
):
    def likelihood(model, texts):
        return [
            -("She goes" not in text) - ("They goes" in text) - text.startswith("They")
            for text in texts
        ]

    assert ("They", "go", ".") in variants(("They", "goes", "."), Toolkit.create("en").language)
    run = train_dictionary()
    monkeypatch.setattr(LocalModel, "log_probabilities", likelihood)
    results = gecp.load(run.path, critic=str(causal)).correct(["She go. They go."])
    assert results[0].corrected == "She goes. They go."
    cli("evaluate", run.path, "--data", pairs["en"], "--critic", causal)
    assert cli("registry", "show", run.checkpoint, "--json").json["scores"][-1]["critic"] == str(
        causal
    )


class TestCritic(CriticContract):
    name = "lm"

    @pytest.fixture
    def model(self, causal):
        return str(causal)


class TestModel(ModelContract):
    name = "llm"
    learns = False

    @pytest.fixture
    def arguments(self, server):
        return {
            "settings": {
                "llm.endpoint": f"http://127.0.0.1:{server.server_port}/v1",
                "llm.name": "any",
            }
        }
