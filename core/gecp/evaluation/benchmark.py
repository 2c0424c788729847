"""Scores system output, or a checkpoint, against a corpus."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.store import Json, RunStore
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.formats.hypotheses import read_output
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.protocols import Metric, ReferenceFree
from gecp.extensions.catalog import catalog
from gecp.system.console import log, progress
from gecp.system.errors import GecpError
from gecp.system.ranks import Ranks
from gecp.text.toolkit import Toolkit

MIN_CHUNK, MAX_CHUNK = 128, 4096  # The bounds on the sentences between two checks of a deadline.


class Benchmark:
    """A corpus and a metric. Only scores on one benchmark can be compared."""

    def __init__(self, gold: Corpus, toolkit: Toolkit, metric: str | None = None) -> None:
        self.corpus = gold
        self.examples = list(gold)
        self._toolkit = toolkit
        language = toolkit.language
        self._metric_name = metric or gold.metric or language.metric
        kind = catalog().load("metric", self._metric_name, language.code)
        self._needs_references = not isinstance(kind, ReferenceFree)
        self.annotated = [*filter(self._is_scored, self.examples)]
        if not self.annotated:
            raise GecpError(
                f"{gold.name} has no references, which {self._metric_name} needs. "
                "Give corrections too, or a reference-free --metric."
            )
        if skipped := len(self.examples) - len(self.annotated):
            log.info(f"{gold.name}: not scoring {skipped:,} sentence(s) that have no reference.")
        self.metric: Metric[Any] = kind(self.annotated, toolkit)

    def sample(self, size: int) -> "Benchmark":
        """Return a benchmark of at most `size` evenly spaced sentences."""
        total = len(self.annotated)
        if total <= size:
            return self
        chosen = (self.annotated[n * total // size] for n in range(size))
        return Benchmark(Corpus.of(self.corpus.name, chosen), self._toolkit, self._metric_name)

    def analyze(self, output: str | Path | Sequence[str], encoding: str | None = None) -> Analysis:
        """Score a file, or a list, with one line for each of the corpus's sentences."""
        lines = read_output(output, self.examples, self.corpus.name, encoding)
        scored = list(compress(lines, map(self._is_scored, self.examples)))
        return Analysis(self.metric, self.annotated, scored)

    def evaluate(self, corrector: Corrector, threshold: float | None, title: str) -> Analysis:
        outputs = correct_examples(corrector, self.annotated, title, None, threshold)
        corrector.warn_of_faults()
        return self.scored(outputs)

    def scored(self, outputs: Sequence[str]) -> Analysis:
        """Score a corrector's outputs, one for each annotated sentence."""
        if not self._toolkit.language.spaced:
            # The metric segments the output afresh, as a shared task does.
            pairs = zip(outputs, self.annotated, strict=True)
            outputs = ["".join(text.split()) if gold.tokenized else text for text, gold in pairs]
        return Analysis(self.metric, self.annotated, outputs)

    def _is_scored(self, example: Example) -> bool:
        return bool(example.references) or not self._needs_references


def record_score(
    store: RunStore, checkpoint: Checkpoint, data: Corpus, role: str, score: Score, settings: Json
) -> None:
    """Register a checkpoint and its score. `settings` tells how the output was decoded."""
    defaults = {"threshold": checkpoint.manifest.threshold, "engine": "auto"}
    store.add_checkpoint(checkpoint)
    store.add_score(checkpoint.id, data, role, score, defaults | settings)


def correct_examples(
    corrector: Corrector,
    examples: Sequence[Example],
    title: str,
    deadline: float | None,
    threshold: float | None = None,
    until_wrong: bool = False,
    ranks: Ranks | None = None,
) -> list[str]:
    """Correct the sources of examples in chunks, and show the progress.

    Args:
        corrector: The corrector.
        examples: The examples to correct.
        title: The label of the progress bar.
        deadline: The `time.monotonic()` by which to stop, or None to correct all the examples.
        threshold: The confidence threshold. The default is the corrector's.
        until_wrong: Whether an output that is certain to miss its reference may be the source.
        ranks: The processes that share the work. Each of N ranks corrects every Nth chunk.

    Returns:
        On every rank, the outputs of all the examples, or of as many of the first as fit the time.

    Example:
        ```python
        examples = list(gecp.read_corpus("dev.m2"))
        outputs = correct_examples(gecp.load("best"), examples, "Correcting", deadline=None)
        ```
    """
    started, group = time.monotonic(), ranks or Ranks()
    chunks, outputs = list(_chunks(examples)), list[str]()
    with progress(title) as report:
        for first in range(0, len(chunks), group.size):
            if ranks:  # A model's cache changes its batches, and differs between ranks.
                corrector.forget()
            chunk = chunks[first + group.rank] if first + group.rank < len(chunks) else ()
            corrected, before = corrector.outputs(chunk, threshold, until_wrong), len(outputs)
            outputs += chain(*group.gather(corrected))
            done, spent = len(outputs) / len(examples), time.monotonic() - started
            if deadline is not None:
                half_a_round = (len(outputs) - before) / len(outputs) / 2
                if group.share(started + spent * (1 + half_a_round) > deadline):
                    break
                done = max(done, spent / (deadline - started))
            report(done, f"{len(outputs):,} sentences")
    return outputs


def _chunks(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    """Split the examples into chunks that grow, for fuller batches.

    The chunks depend on neither the clock nor the ranks, because only identical batches give
    identical results.
    """
    start = 0
    while start < len(examples):
        size = min(max(MIN_CHUNK, start // 4), MAX_CHUNK)
        yield examples[start : start + size]
        start += size
