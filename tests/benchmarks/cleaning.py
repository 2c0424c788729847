"""Measures `gecp data clean`: what it finds among real pairs, and how it scales.

python tests/benchmarks/cleaning.py DATA [--scale]
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import gecp

CORPORA = {
    "en": ("en/wi/train.m2", "en/conll14/test.m2", ["uk/train.tsv", "zh/train/cged.tsv"]),
    "zh": ("zh/train/hsk.tsv", "zh/nlpcc18/test.char.m2", ["uk/train.tsv", "en/fce/train.tsv"]),
}
OUTPUTS = "--out", "kept.jsonl", "--rejected", "rejected.csv"
MARKUP = "<p>{}</p>", "{}<br>", "{}&nbsp;", '<span class="x">{}</span>', "[b]{}[/b]", "**{}**"


def planted_rows(real, others, test, foreign, lang, rng):
    """Return 200 bad rows by their kind."""

    def changed(text):
        words = text.split() if lang == "en" else list("".join(text.split()))
        words[rng.randrange(len(words))] = rng.choice(words)
        return (" " if lang == "en" else "").join(words)

    def near(e):
        return replace(e, source=changed(e.source), references=(changed(e.references[0]),))

    def marked(e):
        return replace(e, source=rng.choice(MARKUP).format(e.source))

    shifted = zip(others[:34], others[34:], strict=False)
    return {
        "duplicate": rng.sample(real, 34),
        "test copy": rng.sample(test, 33),
        "near copy": [*map(near, rng.sample(test, 33))],
        "misaligned": [replace(one, references=other.references) for one, other in shifted],
        "markup": [*map(marked, others[68:101])],
        "wrong language": rng.sample(foreign, 33),
    }


def measure(data, lang):
    """Return the share of each kind of bad row that is found, and the real pairs' reasons."""
    rng, (train, test, foreign) = Random(0), CORPORA[lang]
    pairs = rng.sample(list(gecp.read_corpus(data / train)), 2101)
    held_out, real = gecp.read_corpus(data / test), pairs[:2000]
    abroad = [example for file in foreign for example in gecp.read_corpus(data / file)]
    planted = planted_rows(real, pairs[2000:], list(held_out), abroad, lang, rng)
    kinds = [None] * len(real) + [kind for kind, rows in planted.items() for _ in rows]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pairs.jsonl")
        write_pairs(file, [*real, *(e for rows in planted.values() for e in rows)])
        run(file, "clean", "--lang", lang, "--against", data / test, *OUTPUTS)
        with Path(folder, "rejected.csv").open(encoding="utf-8-sig", newline="") as rejected:
            rows = [(kinds[int(row["id"])], row["reason"]) for row in csv.DictReader(rejected)]
    found = {kind: sum(own == kind for own, _ in rows) for kind in planted}
    return found, Counter(reason for kind, reason in rows if kind is None)


def write_pairs(file, examples):
    with file.open("w", encoding="utf-8") as stream:
        for number, e in enumerate(examples):
            print(
                json.dumps({"id": number, "source": e.source, "references": e.references}),
                file=stream,
            )


def run(file, command, *flags):
    """Return the seconds and the peak megabytes of a `gecp data` command."""
    words, began = [sys.executable, "-m", "gecp", "data", command, file, *flags], time.monotonic()
    process = subprocess.Popen(words, cwd=file.parent, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - began, usage.ru_maxrss / 1024


def scale(data, size):
    """Clean and split distinct pairs, each of which joins the halves of two real pairs."""
    rng, (train, test, _) = Random(0), CORPORA["en"]
    pairs = [(e.source.split(), e.references[0].split()) for e in gecp.read_corpus(data / train)]

    def joined():
        sides = zip(rng.choice(pairs), rng.choice(pairs), strict=True)
        source, target = (" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in sides)
        return gecp.Example("", source, (target,))

    with tempfile.TemporaryDirectory() as folder:
        write_pairs(file := Path(folder, "pairs.jsonl"), (joined() for _ in range(size)))
        clean = run(file, "clean", "--lang", "en", "--against", data / test, *OUTPUTS)
        return {"clean": clean, "split": run(file, "split", "--lang", "en", "--out", "parts")}


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    for code in CORPORA:
        found, false = measure(folder, code)
        print(f"{code}: found {sum(found.values())} of 200, {found}")
        print(f"{code}: rejected {false.total()} of 2,000 real pairs, {dict(false)}")
    for count in (100_000, 1_000_000) if "--scale" in sys.argv else ():
        for name, (seconds, megabytes) in scale(folder, count).items():
            print(f"{name}, {count:,} pairs: {seconds:.0f} s, {megabytes:,.0f} MB", flush=True)
