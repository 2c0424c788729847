"""`gecp serve` under 32 clients on loopback, against `gecp correct` on the same sentences.

Usage: python tests/benchmarks/serving.py CHECKPOINT_FOLDER TEXT_FILE [--requests 10000]

The file has one sentence a line. No sentence is sent twice, so that no cache helps either side.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median

import httpx
import psutil

CLIENTS, WARM_UP, LONG = 32, 64, 49_000
GECP = [sys.executable, "-m", "gecp"]


def by_command(checkpoint, sentences, typed):
    """The corrections, and the seconds beyond those of a few other sentences, with start-up."""
    seconds = []
    for batch in (sentences[:WARM_UP], sentences[:WARM_UP], sentences):
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
            print(*batch, sep="\n", file=file, flush=True)
            command = [*GECP, "correct", file.name, "--checkpoint", checkpoint, "--as", "lines"]
            began = time.monotonic()
            done = subprocess.run(
                command + ["--format", "jsonl"] * typed, capture_output=True, check=True
            )
            seconds.append(time.monotonic() - began)
    lines = done.stdout.decode().split("\n")[WARM_UP:-1]
    corrected = [json.loads(line)["corrected"] for line in lines] if typed else lines
    return corrected, seconds[2] - seconds[1]


async def load(port, sentences, typed, note):
    """A lean client, since it shares the cores with the server."""
    waiting, answers = iter(enumerate(sentences)), {}

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, sentence in waiting:
            body = json.dumps({"text": sentence, "typed": typed}).encode()
            head = "POST /v1/correct HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json"
            writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            reply = await reader.readuntil(b"\r\n\r\n")
            assert reply.startswith(b"HTTP/1.1 200"), reply
            size = int(re.search(rb"content-length: (\d+)", reply)[1])
            answers[number] = json.loads(await reader.readexactly(size))["corrected"]
            note(len(answers))
        writer.close()

    await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CLIENTS))), 3600)
    return [answers[number] for number in range(len(sentences))]


@contextmanager
def serving(checkpoint):
    command = [*GECP, "serve", "--checkpoint", checkpoint, "--port", "0", "--no-token"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(
                int(m[1]) for line in server.stderr if (m := re.search(r"0\.1:(\d+)/", line))
            )
            yield port, psutil.Process(server.pid)
        finally:
            server.terminate()


def by_server(checkpoint, sentences, typed):
    with serving(checkpoint) as (port, process):
        memory, fifth = [], (len(sentences) - WARM_UP) // 5

        def note(done):
            if done % fifth == 0:
                memory.append(round(process.memory_info().rss / 1e6))

        asyncio.run(load(port, sentences[:WARM_UP], typed, lambda _: None))
        began = time.monotonic()
        answers = asyncio.run(load(port, sentences[WARM_UP:], typed, note))
        return answers, time.monotonic() - began, memory


def fairness(checkpoint, sentences, typed):
    """The seconds of one long request alone, of three at once, and of short ones beside those."""
    unused = iter(sentences)

    def long_text():
        text = ""
        while len(text) < LONG:
            text += f"{next(unused)} "
        return text[:LONG]

    with serving(checkpoint) as (port, _), ThreadPoolExecutor(3) as pool:
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=None)

        def seconds(text):
            began = time.monotonic()
            client.post("/v1/correct", json={"text": text, "typed": typed}).raise_for_status()
            return time.monotonic() - began

        seconds(" ".join(next(unused) for _ in range(WARM_UP)))
        alone, short = seconds(long_text()), []
        long = [pool.submit(seconds, long_text()) for _ in range(3)]
        while not any(each.done() for each in long):
            time.sleep(alone / 10)
            short.append(seconds(next(unused)))
        return alone, max(each.result() for each in long), short


parser = argparse.ArgumentParser()
parser.add_argument("checkpoint")
parser.add_argument("text", type=Path)
parser.add_argument("--requests", type=int, default=10_000)
parser.add_argument("--typed", action="store_true", help="With the edits' types, on both sides.")
given = parser.parse_args()
lines = dict.fromkeys(line.strip() for line in given.text.read_text("utf-8").splitlines())
sentences = Random(0).sample([line for line in lines if line], WARM_UP + given.requests)
expected, before = by_command(given.checkpoint, sentences, given.typed)
answers, served, memory = by_server(given.checkpoint, sentences, given.typed)
_, after = by_command(given.checkpoint, sentences, given.typed)  # A machine's speed drifts.
count, alone = len(answers), (before + after) / 2
different = [pair for pair in zip(answers, expected, strict=True) if pair[0] != pair[1]]
print(f"{count:,} requests; {len(different)} answers differ", *different, sep="\n")
print(f"correct {count / alone:.1f}/s, serve {count / served:.1f}/s, ratio {alone / served:.2f}")
print(f"MB after each fifth: {memory}")
one, three, short = fairness(given.checkpoint, [line for line in lines if line], given.typed)
print(f"{LONG:,} characters: {one:.1f} s alone, and {three:.1f} s for three at once")
print(
    f"{len(short)} sentences beside those: median {median(short):.2f} s, longest {max(short):.2f} s"
)
print(f"The longest is {max(short) / one:.2f} of the long request alone")
