"""`gecp.score`, `gecp.analyze`, `gecp.evaluate` and `gecp.false_alarms`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import read_seen, warn_of_overlap
from gecp.checkpoints.store import CLEAN, open_store
from gecp.corpora.corpus import Corpus
from gecp.corpora.memory import Data, as_corpus, as_text_file
from gecp.corpora.reading import read_text
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.benchmark import Benchmark, record_score
from gecp.evaluation.false_alarms import CleanText
from gecp.evaluation.outputs import OutputCache
from gecp.evaluation.protocols import MeasuresFlags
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
    """Score a system's output against gold corrections, as the official scorers do.

    Args:
        gold: A corpus, rows in memory, a data set's name, or a file, such as M2 or TSV.
        hypotheses: The system's output: a file with one line for each sentence, or a list.
        metric: The metric's name, such as `"m2"`, `"errant"` or `"gleu"`. The default is the data
            set's metric, or else the language's.
        lang: The language code. By default, the script of the gold decides.
        tokenizer: The name of a tokenizer to use instead of the language's.
        aligner: The name of an aligner to use instead of the language's.

    Returns:
        The score, from 0 to 1, with its counts and its signature.

    Raises:
        GecpError: The gold has no references, or the output does not match its sentences.

    Example:
        ```python
        score = gecp.score("test.m2", "output.txt", metric="m2")
        print(f"{100 * score.value:.2f}", score.signature)
        ```
    """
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
    """Score several systems, for breakdowns by type and sentence and for significance tests.

    Args:
        gold: A corpus, rows in memory, a data set's name, or a file of corrections.
        *outputs: Each system's output: a file with one line for each sentence, or a list.
        metric: The metric's name. The default is the data set's metric, or else the language's.
        lang: The language code. By default, the script of the gold decides.
        tokenizer: The name of a tokenizer to use instead of the language's.
        aligner: The name of an aligner to use instead of the language's.
        encoding: The encoding of the output files. By default, it is detected.

    Returns:
        One `Analysis` for each output, in order.

    Raises:
        GecpError: The gold has no references, or an output does not match its sentences.

    Example:
        ```python
        ours, theirs = gecp.analyze("test.m2", "ours.txt", "theirs.txt")
        print(ours.compare(theirs).p_value)
        ```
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
    caution: float | None = None,
    ignore_types: Iterable[str] = (),
    type_thresholds: Mapping[str, float] | None = None,
    reuse: bool = True,
) -> Score:
    """Correct a corpus with a checkpoint, score the output, and record it in the registry.

    A warning is logged if the checkpoint was trained on sentences of the corpus.

    Args:
        ref: `"best"`, or a checkpoint's id, alias or folder.
        data: A corpus, rows in memory, a data set's name, or a file of corrections.
        metric: The metric's name. The default is the data set's metric, or else the language's.
        lang: The language code. For `"best"`, the script of the data decides by default.
        threshold: The lowest confidence at which an edit is applied. The default is the
            checkpoint's.
        engine: How to run the network, as in `gecp.load`.
        tokenizer: The name of a tokenizer to score with. The model keeps its own.
        aligner: The name of an aligner to score with. The model keeps its own.
        decoding: Decoding settings to override, such as `{"beam": 5}`.
        critic: A language model, or `KIND:MODEL`. A correction is kept only if it passes.
        caution: A `caution` to use instead of the checkpoint's.
        ignore_types: The error types, such as `"PUNCT"` or `"M:DET"`, of which no edit is made.
        type_thresholds: For some error types, a confidence that their edits must also reach.
        reuse: Whether an earlier output of the same sentences and settings may be used.

    Returns:
        The score, from 0 to 1, with its counts and its signature.

    Raises:
        GecpError: The checkpoint cannot be loaded, or the data has no references.

    Example:
        ```python
        score = gecp.evaluate("best", "test.m2", lang="en")
        print(score.value, score.counts)
        ```
    """
    corpus = as_corpus(data)
    outputs = OutputCache(
        checkpoint_for(corpus, ref, lang),
        reuse,
        engine=engine,
        decoding=decoding,
        critic=critic,
        caution=caution,
        ignore_types=ignore_types,
        type_thresholds=type_thresholds,
    )
    benchmark = benchmark_for(outputs.checkpoint, corpus, metric, tokenizer, aligner)
    return analyze_outputs(outputs, benchmark, threshold).score


def false_alarms(
    ref: str | Path,
    clean: str | Path | Corpus | Iterable[str],
    *,
    lang: str | None = None,
    threshold: float | None = None,
    engine: str = "auto",
    decoding: Mapping[str, Any] | None = None,
    critic: str | None = None,
    caution: float | None = None,
    ignore_types: Iterable[str] = (),
    type_thresholds: Mapping[str, float] | None = None,
    reuse: bool = True,
) -> Score:
    """Measure the share of correct sentences that a checkpoint changes, and record it.

    A warning is logged if the checkpoint was trained on some of the sentences.

    Args:
        ref: `"best"`, or a checkpoint's id, alias or folder.
        clean: Correct sentences: a file with one on each line, a list, or a corpus of such sources.
        lang: The language code. For `"best"`, the script of the text decides by default.
        threshold: The lowest confidence at which an edit is applied. The default is the
            checkpoint's.
        engine: How to run the network, as in `gecp.load`.
        decoding: Decoding settings to override, such as `{"beam": 5}`.
        critic: A language model, or `KIND:MODEL`. A correction is kept only if it passes.
        caution: A `caution` to use instead of the checkpoint's.
        ignore_types: The error types, such as `"PUNCT"` or `"M:DET"`, of which no edit is made.
        type_thresholds: For some error types, a confidence that their edits must also reach.
        reuse: Whether an earlier output of the same sentences and settings may be used.

    Returns:
        A score whose value is that share, from 0 to 1. Lower is better.

    Raises:
        GecpError: The checkpoint cannot be loaded, or the text has no sentences.

    Example:
        ```python
        print(f"{gecp.false_alarms('best', 'clean.txt').value:.1%}")
        ```
    """
    text = clean if isinstance(clean, Corpus) else read_text(as_text_file(clean))
    outputs = OutputCache(
        checkpoint_for(text, ref, lang),
        reuse,
        engine=engine,
        decoding=decoding,
        critic=critic,
        caution=caution,
        ignore_types=ignore_types,
        type_thresholds=type_thresholds,
    )
    return count_false_alarms(outputs, text, threshold)


def count_false_alarms(outputs: OutputCache, clean: Corpus, threshold: float | None) -> Score:
    text = CleanText(clean)
    warn_of_overlap(read_seen(outputs.checkpoint.path), clean)
    decoded = outputs.on(text.examples, clean.name, threshold)
    alarms = text.score(decoded.outputs)
    record_score(open_store(), outputs.checkpoint, clean, CLEAN, alarms, decoded.settings)
    return alarms


def benchmark_for(
    checkpoint: Checkpoint,
    corpus: Corpus,
    metric: str | None = None,
    tokenizer: str | None = None,
    aligner: str | None = None,
) -> Benchmark:
    """The benchmark uses the language's tokens, not the model's, so all checkpoints share it."""
    return Benchmark(corpus, Toolkit.create(checkpoint.manifest.lang, tokenizer, aligner), metric)


def analyze_outputs(
    outputs: OutputCache, benchmark: Benchmark, threshold: float | None = None
) -> Analysis:
    """Do what `evaluate` does, and return the whole analysis."""
    checkpoint, corpus = outputs.checkpoint, benchmark.corpus
    warn_of_overlap(read_seen(checkpoint.path), corpus)
    decoded = outputs.on(benchmark.annotated, corpus.name, threshold)
    analysis = benchmark.scored(decoded.outputs)
    record_score(open_store(), checkpoint, corpus, "test", analysis.score, decoded.settings)
    return analysis


def analyze_detector(corrector: Corrector, corpus: Corpus, threshold: float | None) -> Analysis:
    """Score the words that a model's detector flags, by the metric `detection`."""
    benchmark = Benchmark(corpus, Toolkit.create(corrector.toolkit.language.code), "detection")
    metric, examples = benchmark.metric, benchmark.annotated
    assert isinstance(metric, MeasuresFlags)
    sources = [example.source for example in examples]
    flags = corrector.detect(sources, tokenized=examples[0].tokenized, threshold=threshold)
    return Analysis(metric, examples, sources, metric.measure_flags(flags))


def checkpoint_for(corpus: Corpus, ref: str | Path, lang: str | None) -> Checkpoint:
    """Find a checkpoint. Without `lang`, `best` is the best of the corpus's language."""
    if ref == "best" and not lang:
        lang = guess_language(example.source for example in corpus)
    return find_checkpoint(ref, lang)


def toolkit_for(
    corpus: Corpus, lang: str | None, tokenizer: str | None, aligner: str | None
) -> Toolkit:
    """Create a toolkit for a corpus. Without `lang`, the corpus's script decides the language."""
    if not (lang := lang or guess_language(example.source for example in corpus)):
        log.warning(
            f"The script of {corpus.name} does not tell which installed language it is "
            f"({', '.join(catalog().specs('language'))}), so it gets language-neutral tokens and "
            "edits, which can change scores. To use a language's own, give --lang."
        )
    return Toolkit.create(lang, tokenizer, aligner)
