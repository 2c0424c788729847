"""Trains a tagger on few English pairs with and without a teacher, for as many steps in all.

python tests/benchmarks/distil.py DATA TEACHER WORK
"""

import sys
from pathlib import Path
from random import Random

import gecp
from gecp.evaluation.api import analyze_checkpoint

PAIRS, UNLABELLED, DEV, STEPS = 1000, 2500, 300, 200


def main(data, teacher, work):
    examples = list(gecp.read_corpus(data / "en/wi/train.m2"))
    chosen = Random(0).sample(examples, PAIRS + UNLABELLED)
    text = work / "unlabelled.txt"
    text.write_text("".join(f"{example.source}\n" for example in chosen[PAIRS:]), "utf-8")
    dev = list(gecp.read_corpus(data / "en/conll13/test.m2"))[::4][:DEV]
    common = {"lang": "en", "train": chosen[:PAIRS], "dev": dev}
    taught = {"teacher": teacher, "unlabelled": text}
    settings = {"steps": STEPS // 2, "tagger.early_decay": False}
    student = gecp.train(**common, **taught, settings=settings)
    control = gecp.train(**common, settings={"steps": STEPS})
    test = gecp.read_corpus(data / "en/conll14/test.m2")
    ours, theirs = (analyze_checkpoint(run.path, test) for run in (student, control))
    print(ours.compare(theirs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
