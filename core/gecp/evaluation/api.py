"""`gecp.score`, `gecp.analyze`, `gecp.evaluate` and `gecp.false_alarms`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import read_seen, warn_of_overlap
from gecp.checkpoints.store import CLEAN, open_store
from gecp.corpora.corpus import Corpus
from gecp.corpora.memory import Data, as_corpus
from gecp.corpora.reading import read_text
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.benchmark import Benchmark, record_score
from gecp.evaluation.false_alarms import CleanText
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
    arguments = ref, as_corpus(data), metric, lang, threshold, tokenizer, aligner
    loading: dict[str, Any] = {"engine": engine, "decoding": decoding, "critic": critic}
    loading |= {
        "caution": caution,
        "ignore_types": ignore_types,
        "type_thresholds": type_thresholds,
    }
    return analyze_checkpoint(*arguments, **loading).score


def false_alarms(
    ref: str | Path,
    clean: str | Path | Corpus,
    *,
    lang: str | None = None,
    threshold: float | None = None,
    engine: str = "auto",
    decoding: Mapping[str, Any] | None = None,
    critic: str | None = None,
    caution: float | None = None,
    ignore_types: Iterable[str] = (),
    type_thresholds: Mapping[str, float] | None = None,
) -> Score:
    """Measure the share of correct sentences that a checkpoint changes, and record it.

    A warning is logged if the checkpoint was trained on some of the sentences.

    Args:
        ref: `"best"`, or a checkpoint's id, alias or folder.
        clean: A file with one correct sentence on each line, or a corpus whose sources are correct.
        lang: The language code. For `"best"`, the script of the text decides by default.
        threshold: The lowest confidence at which an edit is applied. The default is the
            checkpoint's.
        engine: How to run the network, as in `gecp.load`.
        decoding: Decoding settings to override, such as `{"beam": 5}`.
        critic: A language model, or `KIND:MODEL`. A correction is kept only if it passes.
        caution: A `caution` to use instead of the checkpoint's.
        ignore_types: The error types, such as `"PUNCT"` or `"M:DET"`, of which no edit is made.
        type_thresholds: For some error types, a confidence that their edits must also reach.

    Returns:
        A score whose value is that share, from 0 to 1. Lower is better.

    Raises:
        GecpError: The checkpoint cannot be loaded, or the text has no sentences.

    Example:
        ```python
        print(f"{gecp.false_alarms('best', 'clean.txt').value:.1%}")
        ```
    """
    text = CleanText(clean if isinstance(clean, Corpus) else read_text(clean))
    checkpoint = checkpoint_for(text.corpus, ref, lang)
    loading = engine, None, None, decoding, critic, caution, ignore_types, type_thresholds
    corrector = Corrector.open(checkpoint, *loading)
    warn_of_overlap(read_seen(checkpoint.path), text.corpus)
    threshold = corrector.threshold if threshold is None else threshold
    alarms = text.evaluate(corrector, threshold)
    settings = {"threshold": threshold, "engine": engine} | corrector.decoding
    record_score(open_store(), checkpoint, text.corpus, CLEAN, alarms, settings)
    return alarms


def analyze_checkpoint(
    ref: str | Path,
    corpus: Corpus,
    metric: str | None = None,
    lang: str | None = None,
    threshold: float | None = None,
    tokenizer: str | None = None,
    aligner: str | None = None,
    **loading: Any,
) -> Analysis:
    """Do what `evaluate` does, and return the whole analysis. `Corrector.open` gets `loading`."""
    checkpoint = checkpoint_for(corpus, ref, lang)
    # The benchmark uses the language's tokens, not the model's, so that all checkpoints share it.
    toolkit = Toolkit.create(checkpoint.manifest.lang, tokenizer, aligner)
    benchmark, corrector = Benchmark(corpus, toolkit, metric), Corrector.open(checkpoint, **loading)
    warn_of_overlap(read_seen(checkpoint.path), corpus)
    threshold = corrector.threshold if threshold is None else threshold
    analysis = benchmark.evaluate(corrector, threshold, corpus.name)
    settings = {"threshold": threshold, "engine": loading.get("engine", "auto")}
    settings |= corrector.decoding
    record_score(open_store(), checkpoint, corpus, "test", analysis.score, settings)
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
