"""Start-up time and peak memory, of whole commands."""

import subprocess
import sys
from itertools import cycle, islice
from random import Random
from statistics import median

import gecp
from gecp.plugin import Checkpoint

GECP = sys.executable, "-m", "gecp"
SHORT = 6  # words, at most, in a line of the streamed text
BARE = """
import os, pathlib, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime, tokenizers
folder = pathlib.Path(sys.argv[1])
held = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
held = held, [onnxruntime.InferenceSession(file) for file in folder.rglob("*.onnx")]
"""
# A child's peak starts at its parent's, so a small process stands between.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(*command):
    """Its seconds, and its peak memory in GB."""
    metered = sys.executable, "-c", METER, *map(str, command)
    seconds, peak = map(float, subprocess.check_output(metered).split())
    return seconds, peak * 1024 / 1e9


def start_up(options):
    (text := options.scratch / "one.txt").write_text("She go to school every days.\n")
    (pair := options.scratch / "one.tsv").write_text("She go home.\tShe goes home.\n")
    rows = [("Model", "First call", "Runtime and weights", "By folder", "By id")]
    for name in ("tagger", "seq2seq"):
        folder, correct = getattr(options, name), (*GECP, "correct", text, "--checkpoint")
        first, _ = run(*correct, folder)
        gecp.evaluate(folder, pair)  # registers it
        commands = [
            (sys.executable, "-c", BARE, gecp.export(folder, options.scratch / name).path),
            (*correct, folder),
            (*correct, Checkpoint.open(folder).id),
        ]
        times = [[run(*command)[0] for command in commands] for _ in range(7)]
        least, *ours = map(median, zip(*times, strict=True))
        cells = (f"{seconds:.2f} s, {seconds / least:.1f} times" for seconds in ours)
        rows.append((name, f"{first:.1f} s", f"{least:.2f} s", *cells))
    return rows


def varied(texts, count):
    """So many texts, of which none is another's copy: each round through them adds a word."""
    rng, lines = Random(0), islice(cycle(texts), count)
    words = sorted({word for text in texts for word in text[0].split() if word.isalpha()})
    for number, parts in enumerate(lines):
        word = f" {rng.choice(words)}" if number >= len(texts) else ""
        yield "\t".join(part + word for part in parts) + "\n"


def streaming(options):
    lines = (options.data / "en/text/common-voice.txt").read_text("utf-8").splitlines()
    lines = [line for line in lines if len(line.split()) <= SHORT]
    text, rows = options.scratch / "text.txt", [("Sentences", "Seconds", "Peak memory", "Ratio")]
    gecp.load(options.tagger)  # converts it
    peaks = []
    for count in (10_000, 100_000):
        text.write_text("".join(varied([(line,) for line in lines], count)), "utf-8")
        seconds, peak = run(*GECP, "correct", text, "--checkpoint", options.tagger)
        peaks.append(peak)
        rows.append((f"{count:,}", f"{seconds:.0f}", f"{peak:.3f} GB", f"{peak / peaks[0]:.2f}"))
    return rows


def many_pairs(options):
    """A run of one step on short pairs, so the peak includes the network and its optimizer."""
    corpus = gecp.read_corpus(options.data / "en/wi/train.m2")
    pairs = [(e.source, e.references[0]) for e in corpus if e.references and e.references[0]]
    pairs = [pair for pair in pairs if len(pair[0].split()) <= 2 * SHORT]
    train, dev = options.scratch / "train.tsv", options.scratch / "dev.tsv"
    dev.write_text("She go home .\tShe goes home .\n")
    rows, peaks = [("Pairs", "Seconds", "Peak memory", "Ratio")], []
    for count in (1_000_000, 10_000_000):
        with train.open("w", encoding="utf-8") as out:
            out.writelines(varied(pairs, count))
        data = "--train", train, "--dev", dev, "--set", "steps=1"
        seconds, peak = run(*GECP, "train", "--lang", "en", *data)
        peaks.append(peak)
        rows.append((f"{count:,}", f"{seconds:.0f}", f"{peak:.2f} GB", f"{peak / peaks[0]:.2f}"))
    return rows
