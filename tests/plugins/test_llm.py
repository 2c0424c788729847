"""The prompted model, against a server of the test's own on loopback, and the critic."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import gecp
from gecp.plugin import Toolkit
from gecp.testing import CriticContract, ModelContract
from gecp_llm.answers import extract_correction
from gecp_llm.config import LlmConfig
from gecp_llm.critic import neighbourhood
from gecp_llm.endpoint import Endpoint
from gecp_llm.local import LocalModel
from gecp_llm.options import LlmOptions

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
        if refused := self.server.refuses & body.keys():
            step, data = 400, json.dumps({"error": {"message": f"Unsupported: {min(refused)}"}})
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
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.seen, mock.script, mock.waits, mock.refuses = [], [], [], set()
        monkeypatch.setattr("httpx_retries.retry.time", SimpleNamespace(sleep=mock.waits.append))
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def remote(server, pairs):
    address = f"http://127.0.0.1:{server.server_port}/v1/"
    settings = {"llm.endpoint": address, "llm.name": "mock", "llm.shots": 4}
    return gecp.train("en", model="llm", train=pairs["en"], dev=pairs["en"], settings=settings).path


def test_the_model_is_shown_examples_and_the_key_is_not_stored(server, remote, cli, write, home):
    result = cli("correct", write("in.txt", "She  go home.\n"), "--checkpoint", remote)
    assert result.out == "She  go home.\n".replace("go", "goes")
    path, authorization, body = server.seen[-1]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "mock")
    assert [m["role"] for m in body["messages"]] == ["system", *["user", "assistant"] * 4, "user"]
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert KEY.encode() not in stored + result.err.encode()


def test_a_negation_is_never_dropped(remote):
    (result,) = gecp.load(remote).correct(["She go home, and is not late."])
    assert result.corrected == "She goes home, and is not late."


def test_another_runs_dev_set_is_not_sent_to_the_endpoint(server, remote, train_dictionary):
    asked = len(server.seen)
    assert "another machine" in train_dictionary().baselines[0].note
    assert len(server.seen) == asked


def test_transient_failures_are_retried_after_the_right_waits(server, remote):
    server.script += [429, "slow", 503]
    corrector = gecp.load(remote, decoding={"timeout": 0.15})
    assert corrector.correct(["She go home."])[0].corrected == "She goes home."
    assert server.waits[:3] == [7, 2, 7]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([401], "HTTP 401: bad key [the key]. Set GECP_LLM_KEY"),
        ([302], "HTTP 302"),
        ([400], "HTTP 400: bad key [the key]. Check llm.endpoint"),
        (["garbage"], "no chat completion: bad key [the key]"),
        ([500, 500], "failed 2 time(s): HTTP 500: bad key [the key]"),
    ],
)
def test_a_lasting_failure_is_one_line_without_the_key(server, remote, cli, write, script, message):
    server.script, server.seen = list(script), []
    result = cli("correct", write("in.txt", "Hi.\n"), "--checkpoint", remote, "--set", "retries=1")
    assert (result.status, message in result.err, KEY in result.err) == (2, True, False)
    assert len(server.seen) == len(script)


def ask(port, text="She go home.", name="mock", times=1):
    address = f"http://127.0.0.1:{port}/v1"
    options = LlmOptions(endpoint=address, name=name, retries=0, concurrency=1)
    return Endpoint(options).answers([[{"role": "user", "content": text}]] * times, options)


def test_a_refused_temperature_is_left_out_from_then_on(server, capsys):
    server.refuses = {"temperature"}
    assert all("She goes home." in answer for answer in ask(server.server_port, times=2))
    assert ["temperature" in body for _, _, body in server.seen] == [True, False, False]
    assert capsys.readouterr().err.count("refuses `temperature`") == 1


def test_qwen_is_asked_not_to_think_where_the_server_allows_it(server):
    ask(server.server_port, name="Qwen/Qwen3-8B")
    server.refuses = {"chat_template_kwargs"}
    ask(server.server_port, name="Qwen/Qwen3-8B")
    flags = [body.get("chat_template_kwargs") for _, _, body in server.seen]
    assert flags == [{"enable_thinking": False}] * 2 + [None]


def test_a_prefix_can_take_the_place_of_the_system_message(server, pairs):
    llm = {"endpoint": f"http://127.0.0.1:{server.server_port}/v1", "name": "mock"}
    settings = {"llm": llm | {"prompt": "", "prefix": "Correct:\n"}}
    run = gecp.train("en", model="llm", train=pairs["en"], dev=pairs["en"], settings=settings)
    gecp.load(run.path).correct(["It go well."])
    assert server.seen[-1][2]["messages"] == [{"role": "user", "content": "Correct:\nIt go well."}]


def test_an_answer_over_the_size_limit_is_not_read(server):
    assert ask(server.server_port, "\ud83d" * 1000)[0].count("\ud83d") == 1000
    with pytest.raises(gecp.GecpError, match="no chat completion"):
        ask(server.server_port, "a" * 1_000_000)


def test_a_failed_connection_names_its_cause():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(gecp.GecpError, match="ConnectionRefusedError"):
            ask(deaf.getsockname()[1])


def test_the_key_is_not_sent_in_the_clear_or_with_a_line_break(server, monkeypatch):
    monkeypatch.setattr("gecp_llm.endpoint._LOOPBACK", ())  # The mock now counts as remote.
    with pytest.raises(gecp.GecpError, match="would travel in the clear"):
        ask(server.server_port)
    monkeypatch.setenv("GECP_LLM_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(gecp.GecpError, match="holds a character that no key has"):
        ask(server.server_port)
    assert server.seen == []


def test_only_a_remote_endpoint_is_reached_through_the_proxy(server, monkeypatch):
    address = f"127.0.0.1:{server.server_port}"
    variables = {"http_proxy": address, "all_proxy": f"socks5://{address}", "no_proxy": ""}
    for name, value in (variables | {"GECP_LLM_KEY": ""}).items():
        monkeypatch.setenv(name, value)
    ask(server.server_port)
    monkeypatch.setattr("gecp_llm.endpoint._LOOPBACK", ())
    ask(server.server_port)
    direct, proxied = (path for path, _, _ in server.seen)
    assert (direct, proxied) == ("/v1/chat/completions", f"http://{address}{direct}")


def test_a_cut_off_answer_keeps_the_source(server, remote):
    server.script.append("length")
    corrector = gecp.load(remote)
    assert corrector.correct(["She go home."])[0].edits == ()
    assert corrector.faults == {"cut-off": 1}


@pytest.mark.parametrize(
    ("endpoint", "message"),
    [
        ("http://user:secret@127.0.0.1:{}/v1", "takes no password"),
        ("http://127.0.0.1:{}/v1?key=secret", "takes no password"),
        ("secret", "must be an address"),
    ],
)
def test_an_address_that_could_hold_a_key_is_refused_unquoted(server, pairs, endpoint, message):
    endpoint = endpoint.format(server.server_port)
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
        "Is it She got to school.\n</think>\n\nShe goes to school.",
        "She goes to school. (subject and verb)",
    ],
)
def test_the_sentence_is_found_in_a_chatty_answer(answer):
    assert extract_correction("She go to school.", answer) == "She goes to school."


def test_the_texts_own_marks_stay_and_a_refusal_is_no_correction():
    source = 'Note: he say "no" (twice)'
    assert extract_correction(source, source.replace("say", "says")) == source.replace(
        "say", "says"
    )
    assert extract_correction("他很高心。", "改正：他很高兴。") == "他很高兴。"
    assert extract_correction(source, "I cannot help with that.") is None
    assert extract_correction("She go.", "<think>\nShe goes.\nOr else") is None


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

    assert ("They", "go", ".") in neighbourhood(
        ("They", "goes", "."), Toolkit.create("en").language
    )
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
    pairs = (("She go home.", "She goes home."), ("He is a teacher.", "He is a teacher."))

    @pytest.fixture
    def arguments(self, server):
        return {
            "settings": {
                "llm.endpoint": f"http://127.0.0.1:{server.server_port}/v1",
                "llm.name": "any",
            }
        }


def test_a_published_chat_corrector_gets_its_owners_prefix_and_no_system_message(causal):
    imported = gecp.import_checkpoint("chinese-error-corrector", causal)
    [message] = LlmConfig.read(imported.path).chat("我门")
    assert message["role"] == "user"
    assert message["content"].endswith("输入句子为：我门")
