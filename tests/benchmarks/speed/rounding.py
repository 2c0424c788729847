"""Which layers cause int8's error, and whether an output depends on its batch. On W&I dev."""

import re
import shutil
from statistics import fmean
from unittest import mock

import gecp
from gecp.evaluation.benchmark import Benchmark
from gecp.plugin import home_folder
from gecp_engine.graphs.builder import Graph

SAMPLE = 100
KINDS = {
    "Queries, keys and values": r"self\.query|[qk]_proj",
    "Attention's output": r"attention\.output|out_proj",
    "Feed-forward, first": r"intermediate|fc1",
    "Feed-forward, second": r"\d\.output|fc2",
    "Heads": r"^(?!.*\.layers?\.)",
    "All": "",
}


def sentences(options, checkpoint, size):
    corpus = gecp.read_corpus(options.data / "en/wi/dev.m2")
    sample = Benchmark(corpus, gecp.load(checkpoint).toolkit).sample(size)
    return [example.source for example in sample.examples]


def probabilities(corrector, texts):
    return [w.probability for s in corrector.probabilities(texts, tokenized=True) for w in s]


def only(pattern):
    """Round only the layers whose names match."""
    linear, affine, name = Graph.linear, Graph.affine, [""]

    def named(graph, x, *layers, **how):
        name[0] = layers[0]
        return linear(graph, x, *layers, **how)

    def chosen(graph, *given, **how):
        with mock.patch.object(graph, "_int8", bool(re.search(pattern, name[0]))):
            name[0] = ""
            return affine(graph, *given, **how)

    return mock.patch.multiple(Graph, linear=named, affine=chosen)


def by_layer(options):
    """The mean change in the probability of the model's decision for a word, in hundredths."""
    columns = []
    for checkpoint in (options.tagger, options.seq2seq):
        texts = sentences(options, checkpoint, SAMPLE)
        exact, column = probabilities(gecp.load(checkpoint, engine="float32"), texts), []
        for pattern in KINDS.values():
            shutil.rmtree(home_folder() / "cache")
            with only(pattern):
                rounded = probabilities(gecp.load(checkpoint, engine="int8"), texts)
            column.append(
                f"{100 * fmean(abs(a - b) for a, b in zip(exact, rounded, strict=True)):.2f}"
            )
        columns.append(column)
    return [("Layers in int8", "Tagger", "Seq2seq"), *zip(KINDS, *columns, strict=True)]


def by_batch(options):
    rows = [("Model", "Sentences", "With other edits", "With another confidence")]
    for name in ("tagger", "seq2seq"):
        checkpoint = getattr(options, name)
        texts, how = sentences(options, checkpoint, 2 * SAMPLE), {"tokenized": True, "typed": False}
        together, corrector = gecp.load(checkpoint).correct(texts, **how), gecp.load(checkpoint)
        pairs = [(a, *corrector.correct([a.source], **how)) for a in together]
        moved = sum(
            any(
                abs(x.confidence - y.confidence) > 1e-4
                for x, y in zip(a.edits, b.edits, strict=False)
            )
            for a, b in pairs
        )
        rows.append((name, len(texts), sum(a.corrected != b.corrected for a, b in pairs), moved))
    return rows
