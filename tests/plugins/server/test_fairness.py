"""Short requests beside long ones, clients that leave, and idle connections."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gecp.plugin.documents import CorrectionJob
from gecp_server.batcher import BATCH_SENTENCES
from support.dictionary import corrector
from support.serving import correct, queued, until

LONG = " ".join(f"She go for room {n}." for n in range(300))


def connect(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), timeout=10)


def head(length):
    lines = "POST /v1/correct HTTP/1.1", "Host: 127.0.0.1", "Content-Type: application/json"
    return "\r\n".join([*lines, f"Content-Length: {length}", "", ""]).encode()


@pytest.mark.parametrize(("settings", "turn"), [({}, 1), ({"threshold": 0.123}, 2)])
def test_a_short_request_waits_for_a_batch_and_not_for_the_long_ones(client, gate, settings, turn):
    gate.close()
    with ThreadPoolExecutor(4) as pool:
        long = [pool.submit(correct, client, LONG)]
        until(lambda: gate.batches)
        long += [pool.submit(correct, client, LONG) for _ in range(2)]
        until(lambda: queued(client) == 3)
        short = pool.submit(correct, client, "He go.", **settings)
        until(lambda: queued(client) == 4)
        gate.set()
    assert "He go." in gate.batches[turn] and len(gate.batches[turn]) <= 4
    assert max(map(len, gate.batches)) <= BATCH_SENTENCES
    assert short.result().json()["corrected"] == "He goes."
    assert {each.result().json()["corrected"] for each in long} == {LONG.replace("go ", "goes ")}


def test_the_work_of_a_client_that_has_gone_is_dropped(client, gate):
    gate.close()
    with connect(client) as connection:
        body = json.dumps({"text": LONG}).encode()
        connection.sendall(head(len(body)) + body)
        until(lambda: gate.batches)
    until(lambda: not queued(client))
    gate.set()
    assert correct(client).json()["corrected"] == "She goes."
    assert gate.batches[1:] == [["She go."]]


def test_idle_connections_are_closed_but_not_one_that_awaits_its_answer(client, gate, monkeypatch):
    monkeypatch.setattr("gecp_server.connections.IDLE_SECONDS", 0.3)
    gate.close()
    with connect(client) as waiting:
        waiting.sendall(head(18) + b'{"text": "He go."}')
        for sent in (b"", b"POST /v1/cor", head(99) + b'{"text"'):
            with connect(client) as idle:
                idle.sendall(sent)
                assert idle.recv(99) == b""
        gate.set()
        assert waiting.recv(99).startswith(b"HTTP/1.1 200")


PARTS = st.sampled_from(
    ["She go. ", "`a. She go` ", "It’s fine. ", "He dont go. ", "\n", '"Go. We go." ']
)


@given(st.lists(st.lists(PARTS).map("".join), min_size=1, max_size=3), st.integers(1, 3))
def test_a_job_gives_the_same_result_in_any_steps(texts, step):
    model = corrector("en", {"go": "goes"})
    jobs = [model.start([text], typed=False) for text in texts]
    while any(job.remaining for job in jobs):
        CorrectionJob.advance(jobs, step)
    assert [job.finish()[0] for job in jobs] == model.correct(texts, typed=False)
