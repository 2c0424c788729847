"""Loading, scoring and aligning, as the package exports them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import read_seen, warn_of_overlap
from gecp.checkpoints.store import open_store
from gecp.corpora.corpus import Corpus
from gecp.corpora.reading import Data, as_corpus
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.benchmark import Benchmark
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.text.toolkit import Toolkit, guess_language


def score(
    gold: Data,
    hypotheses: str | Path | Sequence[str],
    *,
    metric: str | None = None,
    lang: str | None = None,
    tokenizer: str | None = None,
    aligner: str | None = None,
) -> Score:
    """Score a file of output, or a list of sentences. Without `lang`, the gold's script tells."""
    choices = {"metric": metric, "lang": lang, "tokenizer": tokenizer, "aligner": aligner}
    return analyze(gold, hypotheses, **choices)[0].score


def analyze(
    gold: Data,
    *outputs: str | Path | Sequence[str],
    metric: str | None = None,
    lang: str | None = None,
    tokenizer: str | None = None,
    aligner: str | None = None,
    encoding: str | None = None,
) -> list[Analysis]:
    """As `score`, for several systems, with views by type and by sentence, and bootstrap tests.

    `encoding` is that of the output files.
    """
    corpus = as_corpus(gold)
    benchmark = Benchmark(corpus, toolkit_for(corpus, lang, tokenizer, aligner), metric)
    return [benchmark.analyze(output, encoding) for output in outputs]


def evaluate(
    ref: str | Path,
    data: Data,
    *,
    metric: str | None = None,
    lang: str | None = None,
    threshold: float | None = None,
    engine: str = "auto",
    tokenizer: str | None = None,
    aligner: str | None = None,
    decoding: Mapping[str, Any] | None = None,
    critic: str | None = None,
) -> Score:
    """Correct a corpus with a checkpoint, score the result, and record it in the registry."""
    return evaluate_in_full(
        ref, as_corpus(data), metric, lang, threshold, engine, tokenizer, aligner, decoding, critic
    ).score


def evaluate_in_full(
    ref: str | Path,
    corpus: Corpus,
    metric: str | None,
    lang: str | None,
    threshold: float | None,
    engine: str,
    tokenizer: str | None,
    aligner: str | None,
    decoding: Mapping[str, Any] | None,
    critic: str | None,
) -> Analysis:
    if ref == "best" and lang is None:
        lang = guess_language(example.source for example in corpus)
    checkpoint = find_checkpoint(ref, lang)
    # The language's own tokens, not the model's, so that all its checkpoints share a benchmark.
    benchmark = Benchmark(
        corpus, Toolkit.create(checkpoint.manifest.lang, tokenizer, aligner), metric
    )
    corrector = Corrector.open(checkpoint, engine, decoding=decoding, critic=critic)
    warn_of_overlap(read_seen(checkpoint.path), corpus)
    threshold = corrector.threshold if threshold is None else threshold
    result = benchmark.evaluate(corrector, threshold, corpus.name)
    store = open_store()
    store.add_checkpoint(checkpoint)
    contestant = {"threshold": threshold, "engine": engine} | corrector.decoding
    store.add_score(checkpoint.id, corpus, "test", result.score, contestant)
    return result


def analyze_detector(corrector: Corrector, corpus: Corpus, threshold: float | None) -> Analysis:
    """Score the words that a model's detector flags, by the metric `detection`."""
    benchmark = Benchmark(corpus, Toolkit.create(corrector.toolkit.language.code), "detection")
    return benchmark.evaluate_detector(corrector, threshold)


def toolkit_for(
    corpus: Corpus, lang: str | None, tokenizer: str | None, aligner: str | None
) -> Toolkit:
    if not (lang := lang or guess_language(example.source for example in corpus)):
        log.warning(
            f"The script of {corpus.name} does not tell which installed language it is "
            f"({', '.join(catalog().specs('language'))}), so it gets language-neutral tokens and "
            "edits, which can change scores. To use a language's own, give --lang."
        )
    return Toolkit.create(lang, tokenizer, aligner)
