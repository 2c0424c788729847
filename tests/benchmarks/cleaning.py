"""Plants 200 bad rows among 2,000 real pairs, and counts what `gecp data clean` rejects.

python tests/benchmarks/cleaning.py DATA
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import gecp
from gecp.corpora.cleaning import reasons_to_reject
from gecp.plugin import Toolkit

CORPORA = {
    "en": ("en/wi/train.m2", "en/conll14/test.m2", ["uk/train.tsv", "zh/train/cged.tsv"]),
    "zh": ("zh/train/hsk.tsv", "zh/nlpcc18/test.char.m2", ["uk/train.tsv", "en/fce/train.tsv"]),
}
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
    corpus = gecp.Corpus.of("planted", [*real, *(e for rows in planted.values() for e in rows)])
    reasons = reasons_to_reject(corpus, Toolkit.create(lang).language, [held_out])
    false = Counter(filter(None, (next(reasons) for _ in real)))
    return {kind: sum(bool(next(reasons)) for _ in rows) for kind, rows in planted.items()}, false


if __name__ == "__main__":
    for code in CORPORA:
        found, false = measure(Path(sys.argv[1]), code)
        print(f"{code}: found {sum(found.values())} of 200, {found}")
        print(f"{code}: rejected {false.total()} of 2,000 real pairs, {dict(false)}")
