"""The JSON API and its guards, on loopback."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema

from gecp_registry import Registry
from gecp_server.batcher import Batcher
from gecp_server.pool import ModelPool
from gecp_server.settings import ServerSettings
from support.dictionary import corrector
from support.serving import TOKEN, correct, queued, until


def test_the_language_is_detected_and_offsets_count_code_points(client, runs):
    answer = correct(client, "🙂🙂 She go home.").json()
    assert (answer["checkpoint"], answer["corrected"]) == (
        runs["en"].checkpoint,
        "🙂🙂 She goes home.",
    )
    assert (answer["edits"][0]["start"], answer["edits"][0]["explanation"]) == (
        7,
        "Grammar: write “goes”, not “go”.",
    )
    assert correct(client, "我门用 Python code。").json()["corrected"] == "我们用 Python code。"
    assert correct(client, "half \ud83d go").json()["corrected"] == "half \ud83d goes"
    for more in ({"threshold": 0.9}, {"protect": ["go"]}, {"lang": "zh-CN"}):
        assert correct(client, **more).json()["edits"] == []
    assert correct(client, "    go", kind="markdown").json()["edits"] == []


@pytest.mark.parametrize(
    ("more", "status", "message"),
    [
        ({"lang": "de"}, 400, "Choose auto or en, zh"),
        ({"threshold": float("nan")}, 422, "threshold"),
        ({"txet": ""}, 422, "txet"),
        ({"text": "x" * 50_001}, 413, "50,000"),
        ({"text": "x" * 2_000_000}, 413, "bytes"),
        ({"checkpoint": "none"}, 404, "/v1/models"),
    ],
)
def test_a_bad_request_says_why(client, more, status, message):
    answer = correct(client, **more)
    assert (answer.status_code, message in answer.json()["error"]) == (status, True)


def test_a_request_may_name_a_registered_checkpoint_but_no_folder(runs, train_dictionary, serve):
    weak = train_dictionary(settings={"dictionary.learns": 0})
    Registry().set_alias("production", runs["en"].checkpoint)
    client, only = serve(), serve(checkpoints=(str(runs["zh"].path),))
    assert [item["default"] for item in client.get("/v1/models").json()] == [True, True, False]
    assert correct(client, checkpoint=weak.checkpoint).json()["corrected"] == "She go."
    assert correct(client, checkpoint=str(weak.path)).status_code == 404
    assert correct(only, checkpoint=weak.checkpoint).status_code == 404
    assert only.get("/v1/registry/benchmarks").status_code == 404


def test_only_the_last_two_models_that_requests_named_stay_loaded(runs, train_dictionary):
    names = [train_dictionary(settings={"dictionary.learns": 0}).checkpoint for _ in range(3)]
    pool = ModelPool(ServerSettings())
    first, second, third = map(pool.by_id, names)
    assert (pool.by_id(second.id), pool.by_id(third.id)) == (second, third)
    assert pool.by_id(first.id) is not first
    assert pool.by_id(runs["en"].checkpoint) is pool.defaults["en"]


def test_a_moved_alias_is_followed_and_no_request_is_dropped(runs, train_dictionary, serve, capsys):
    weak, broken = (train_dictionary(settings={"dictionary.learns": n}) for n in (0, 1))
    (broken.path / "table.json").write_text("{}")
    Registry().set_alias("production", weak.checkpoint)
    client, answers = serve(refresh_seconds=0.02), []

    def ask():
        answers.append(correct(client).json()["corrected"])
        return answers[-1]

    assert ask() == "She go."
    Registry().set_alias("production", broken.checkpoint)
    until(lambda: ask() and "Cannot serve production" in capsys.readouterr().err)
    Registry().set_alias("production", runs["en"].checkpoint)
    until(lambda: ask() == "She goes.")
    assert set(answers[:-1]) == {"She go."}


def test_a_checkpoint_that_is_restored_is_served(
    runs, train_dictionary, serve, capsys, monkeypatch
):
    monkeypatch.setattr("gecp_server.pool.RETRY_SECONDS", 0.1)
    Registry().set_alias("production", runs["en"].checkpoint)
    client = serve(refresh_seconds=0.02)
    weak = train_dictionary(settings={"dictionary.learns": 0})
    table = weak.path / "table.json"
    kept = table.rename(table.with_name("away"))
    Registry().set_alias("production", weak.checkpoint)
    until(lambda: "Cannot serve production" in capsys.readouterr().err)
    assert correct(client).json()["corrected"] == "She goes."
    kept.rename(table)
    until(lambda: correct(client).json()["corrected"] == "She go.")


def test_waiting_requests_form_one_batch_and_only_the_faulty_one_fails(client, gate, capsys):
    texts = [f"She go {n}." for n in range(8)] + ["My secret go."]
    gate.close()
    with ThreadPoolExecutor(10) as pool:
        first = pool.submit(correct, client)
        until(lambda: gate.batches)
        answers = pool.map(lambda text: correct(client, text), texts)
        until(lambda: queued(client) == 10)
        gate.set()
        *fine, failed = answers
    assert first.result().status_code == 200
    assert sorted(gate.batches[1]) == sorted(texts)
    assert [item.json()["corrected"] for item in fine] == [f"She goes {n}." for n in range(8)]
    logged = capsys.readouterr().err
    assert (failed.status_code, "ValueError" in logged, "secret" in logged + failed.text) == (
        500,
        True,
        False,
    )


def test_clients_that_keep_asking_come_together_in_one_batch():
    sizes, model = [], corrector("en", {})
    batcher = Batcher(9, sizes.append)

    async def ask():
        for _ in range(3):
            await batcher.correct("key", lambda: model.start(["She go."]))

    async def one_ahead():
        first = asyncio.create_task(ask())
        while not sizes:
            await asyncio.sleep(0)
        await asyncio.gather(first, ask(), ask(), ask())

    asyncio.run(one_ahead())
    assert sizes == [1, 4, 4, 3]


def test_a_full_queue_refuses_at_once(serve, gate):
    client = serve(max_queue=2)
    gate.close()
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(correct, client) for _ in range(2)]
        until(lambda: queued(client) == 2)
        refused = correct(client)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/health").status_code == 200
        gate.set()
    assert [item.result().status_code for item in waiting] == [200, 200]
    assert (
        'gecp_requests_total{route="/v1/correct",status="503"} 1.0' in client.get("/metrics").text
    )


def test_other_sites_are_refused_unless_they_are_allowed(client, serve):
    def check(server, **headers):
        return server.post("/v2/check", data={"text": "a", "language": "en"}, headers=headers)

    assert check(client, origin="https://example.org").status_code == 403
    assert check(client, host="example.org").status_code == 403
    assert "access-control-allow-origin" not in check(client, origin="moz-extension://1").headers
    assert check(client, origin=str(client.base_url)).status_code == 200
    allowed = check(serve(origins=("https://example.org",)), origin="https://example.org")
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (
        200,
        "https://example.org",
    )


def test_a_token_guards_all_but_the_page_and_health(runs, serve):
    client = serve(token=TOKEN)
    for path in ("/v1/models", "/v1/registry/benchmarks", "/metrics", "/v2/languages"):
        assert client.get(path, headers={"authorization": "Bearer other"}).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert [client.get(path).status_code for path in ("/", "/page/main.js", "/health")] == [200] * 3
    assert (
        client.post("/v2/check", data={"text": "a", "language": "en", "apiKey": TOKEN}).status_code
        == 200
    )


def test_the_command_refuses_what_would_be_unsafe_or_useless(cli, monkeypatch):
    monkeypatch.delenv("GECP_SERVER_TOKEN", raising=False)
    assert "Set GECP_SERVER_TOKEN" in cli("serve", "--host", "0.0.0.0", "--port", 0).err
    assert "No checkpoint" in cli("serve", "--port", 0, "--checkpoint", "none").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in cli("serve", "--port", taken.getsockname()[1]).err


def test_the_command_serves_and_logs_no_text(runs):
    command = [sys.executable, "-m", "gecp", "serve", "--port", "0"]
    pipes = {"stderr": subprocess.STDOUT, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"GECP_SERVER_TOKEN": ""}, **pipes) as process:
        try:
            address = next(m[0] for line in process.stdout if (m := re.search(r"http://\S+", line)))
            answer = httpx.get(
                f"{address}v2/check?language=auto&text=My+secret+go.", trust_env=False
            )
        finally:
            process.terminate()
        assert "secret" not in process.stdout.read()
    assert address.startswith("http://127.0.0.1:")
    assert len(answer.json()["matches"]) == 1


def test_the_registry_is_shown_without_paths(client, runs, home):
    (on,) = (item for item in client.get("/v1/registry/benchmarks").json() if item["lang"] == "en")
    paths = f"leaderboard?lang=en&benchmark={on['benchmark']}", f"lineage/{runs['en'].checkpoint}"
    for path in (*paths, f"runs/{runs['en'].id}"):
        text = client.get(f"/v1/registry/{path}").text
        assert (runs["en"].checkpoint in text, str(home.parent.parent) in text) == (True, False)


def test_no_request_made_from_the_schema_gives_a_500(client, runs):
    schema, seen = client.get("/openapi.json").json(), set()
    likely = st.sampled_from(
        ["en", "zh", "auto", "She go.", runs["en"].checkpoint, runs["en"].id, "1"]
    )

    def values(item):
        return from_schema(item | {"components": schema["components"]})

    def exercise(path, method, operation):
        parameters = {
            p["name"]: values(p["schema"]) | likely | st.text()
            for p in operation.get("parameters", ())
        }
        kind, body = next(
            iter(operation.get("requestBody", {}).get("content", {}).items()), ("", None)
        )
        more = st.dictionaries(st.sampled_from(["text", "lang", "language", "checkpoint"]), likely)

        @settings(max_examples=25 if parameters or body else 1)
        @given(
            st.fixed_dictionaries(parameters), values(body["schema"]) if body else st.just({}), more
        )
        def check(query, content, likelier):
            address = path.format(**{key: quote(str(item), safe="") for key, item in query.items()})
            sent = {"json" if "json" in kind else "data": content | likelier} if body else {}
            status = client.request(method, address, params=query, **sent).status_code
            seen.add((path, status))
            assert status < 500

        check()

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            exercise(path, method, operation)
    assert {path for path, status in seen if status == 200} >= {"/v1/correct", "/v2/check"}


def test_limits_apply_to_one_request_or_to_the_whole_server(client, serve):
    for limit in ({"ignore_types": ["R"]}, {"type_thresholds": {"R": 0.9}}, {"caution": 1000}):
        assert correct(client, **limit).json()["edits"] == []
    assert correct(client).json()["corrected"] == "She goes."
    assert "Did you mean 'PUNCT'" in correct(client, ignore_types=["PUNC"]).json()["error"]
    limited = serve(limits={"ignore_types": ["R"]})
    assert (
        limited.post("/v2/check", data={"language": "en", "text": "She go."}).json()["matches"]
        == []
    )


def test_an_empty_registry_is_served_once_it_has_a_checkpoint(serve, train_dictionary):
    client = serve(refresh_seconds=0.02)
    refused = correct(client)
    assert (refused.status_code, "gecp train" in refused.json()["error"]) == (409, True)
    train_dictionary()
    until(lambda: correct(client).status_code == 200)


def test_a_token_may_have_any_characters(runs, serve):
    token = "这是一个足够长的令牌，它有十六个字"
    answer = serve(token=token).get(
        "/v1/models", headers={"authorization": f"Bearer {token}".encode()}
    )
    assert answer.status_code == 200
