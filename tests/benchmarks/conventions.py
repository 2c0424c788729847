"""Counts the clean sentences that checkpoints change, with each text in each convention.

    python tests/benchmarks/conventions.py DATA CHECKPOINT...

DATA is the folder of public corpora. The sentences are Common Voice's: in English those with an
apostrophe, and in Chinese the simplified ones. A stop that is added does not count as a change.
"""

import argparse
from pathlib import Path
from random import Random

from opencc import OpenCC

import gecp

SENTENCES = 300


def forms(data, lang, seed):
    lines = (data / lang / "text/common-voice.txt").read_text("utf-8").splitlines()
    if lang == "en":
        fitting = [s for s in lines if s.isascii() and "'" in s and s[-1] in ".?!" and '"' not in s]
        others = {"curly": lambda text: text.replace("'", "’")}
    else:
        simplify = OpenCC("t2s").convert
        fitting = [s for s in lines if s[-1:] in "。？！" and len(s) > 6 and simplify(s) == s]
        others = {name: OpenCC(name).convert for name in ("s2tw", "s2hk", "s2t")}
    sample = Random(seed).sample(fitting, SENTENCES)
    conversions = {"as written": str, **others, "no stop": lambda text: text[:-1]}
    return {name: [*map(convert, sample)] for name, convert in conversions.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checkpoints", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for ref in arguments.checkpoints:
        corrector = gecp.load(ref)
        for name, texts in forms(
            arguments.data, corrector.toolkit.language.code, arguments.seed
        ).items():
            results = corrector.correct(texts, typed=False)
            changed = sum(
                r.source not in (r.corrected, r.corrected.rstrip(".。?？")) for r in results
            )
            print(f"{ref}\t{name}\t{changed}", flush=True)
