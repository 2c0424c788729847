"""Scores a checkpoint, or Harper, on its language's test sets, and on clean text.

    python tests/benchmarks/recipes.py DATA CHECKPOINT [--only NAME ...] [--threshold P]
    python tests/benchmarks/recipes.py DATA harper

DATA is the folder of public corpora. `harper` needs `pip install harper-py`.
"""

import argparse
from bisect import bisect_left, bisect_right
from pathlib import Path

import gecp
from gecp.corpora.reading import read_text
from gecp.evaluation.benchmark import Benchmark
from gecp.plugin import TokenEdit, Toolkit

CLEAN = 2000  # sentences, evenly spread
JFLEG = [f"jfleg/test.{part}" for part in ("src", "ref0", "ref1", "ref2", "ref3")]
SETS = {
    "en": {
        "conll14": (["conll14/test.m2"], ["m2"]),
        "wi": (["wi/dev.m2"], ["errant", "m2"]),
        "fce": (["fce/test.m2"], ["errant"]),
        "jfleg": (JFLEG, ["gleu"]),
    },
    "zh": {
        "nlpcc18": (["nlpcc18/test.char.m2"], ["cherrant"]),
        "nlpcc18-word": (["nlpcc18/test.word.m2"], ["m2"]),
    },
}


class Harper:
    """Reads the words spaced as in ordinary text, and takes each lint's first suggestion."""

    def __init__(self, toolkit):
        import harper

        self.kit, self.linter, self.kinds = toolkit, harper.Linter(), harper.SuggestionKind

    def predict(self, sentences, threshold):
        return [self.edits(sentence.words) for sentence in sentences]

    def edits(self, words):
        text, starts, ends = "", [], []
        for before, word in zip(("", *words), words, strict=False):
            text += self.kit.language.space(before, word) if before else ""
            starts.append(len(text))
            text += word
            ends.append(len(text))
        lints = [lint for lint in self.linter.lint(text, language="plaintext") if lint.suggestions]
        corrected, limit = list(words), len(words)
        for lint in sorted(lints, key=lambda lint: -lint.span.start):
            start, end, best = lint.span.start, lint.span.end, lint.suggestions[0]
            first, last = bisect_right(ends, start), bisect_left(starts, end)
            if first < last <= limit:
                kept = end if best.kind == self.kinds.INSERT_AFTER else start
                new = (
                    text[starts[first] : kept] + best.replacement_text + text[end : ends[last - 1]]
                )
                corrected[first:last], limit = self.kit.words(new), first
        found = self.kit.aligner.align(words, corrected)
        return [TokenEdit(e.start, e.end, e.words, e.type, 1.0) for e in found]


def report(name, analysis):
    score, (low, high) = analysis.score, analysis.interval(200)
    line = f"{name}, {score.metric}: {100 * score.value:.2f} ({100 * low:.1f}, {100 * high:.1f})"
    if score.metric != "gleu":
        line += f", P {100 * score.counts.precision:.2f}, R {100 * score.counts.recall:.2f}"
    if score.metric == "cherrant":
        line += "".join(f", {k} {100 * own.recall:.1f}" for k, own in analysis.by_type().items())
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checkpoint")
    parser.add_argument("--only", nargs="+", choices=[*SETS["en"], *SETS["zh"], "clean"])
    parser.add_argument("--threshold", type=float, help="replaces the checkpoint's own")
    given = parser.parse_args()
    if given.checkpoint == "harper":
        corrector = gecp.Corrector(Harper(Toolkit.create("en")), Toolkit.create("en"))
    else:
        corrector = gecp.load(given.checkpoint)
    if given.threshold is not None:
        corrector.threshold = given.threshold
    lang = corrector.toolkit.language.code
    known = {}  # NLPCC-18's two golds have the same sentences, spaced differently
    for name in given.only or [*SETS[lang], "clean"]:
        if name == "clean":
            text = [e.source for e in read_text(given.data / lang / "text/common-voice.txt")]
            results = corrector.correct(
                [text[n * len(text) // CLEAN] for n in range(CLEAN)], typed=False
            )
            print(f"clean: {sum(bool(own.edits) for own in results) / CLEAN:.1%} changed")
            continue
        files, metrics = SETS[lang][name]
        gold = gecp.read_corpus(",".join(str(given.data / lang / file) for file in files))
        benchmarks = [Benchmark(gold, Toolkit.create(lang), metric) for metric in metrics]
        examples = benchmarks[0].annotated
        keys = [e.source if lang == "en" else "".join(e.source.split()) for e in examples]
        new = {key: e for key, e in zip(keys, examples, strict=True) if key not in known}
        known.update(zip(new, corrector.outputs([*new.values()]) if new else (), strict=True))
        outputs = [known[key] for key in keys]
        for benchmark in benchmarks:
            report(name, benchmark.scored(outputs))


if __name__ == "__main__":
    main()
