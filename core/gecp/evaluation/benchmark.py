"""Scores system output, or a checkpoint, against a corpus."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.formats.hypotheses import read_output
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.protocols import Metric
from gecp.extensions.catalog import catalog
from gecp.system.console import log, progress
from gecp.system.errors import GecpError
from gecp.system.ranks import Ranks
from gecp.text.toolkit import Toolkit

MIN_CHUNK, MAX_CHUNK = 128, 4096  # sentences corrected between two looks at the clock


class Benchmark:
    """A corpus and a metric. Only scores on one benchmark can be compared."""

    def __init__(self, gold: Corpus, toolkit: Toolkit, metric: str | None = None) -> None:
        self.corpus = gold
        self.examples = list(gold)
        self._toolkit = toolkit
        self.annotated = [example for example in self.examples if example.references]
        if not self.annotated:
            raise GecpError(f"{gold.name} has no references, so nothing can be scored against it.")
        if skipped := len(self.examples) - len(self.annotated):
            log.info(f"{gold.name}: not scoring {skipped:,} sentence(s) that have no reference.")
        language = toolkit.language
        self._metric_name = metric or gold.metric or language.metric
        kind = catalog().load("metric", self._metric_name, language.code)
        self.metric: Metric[Any] = kind(self.annotated, toolkit)

    def sample(self, size: int) -> "Benchmark":
        """On at most `size` of its sentences, evenly spread."""
        total = len(self.annotated)
        if total <= size:
            return self
        chosen = Corpus.of(
            self.corpus.name, (self.annotated[n * total // size] for n in range(size))
        )
        return Benchmark(chosen, self._toolkit, self._metric_name)

    def analyze(self, output: str | Path | Sequence[str], encoding: str | None = None) -> Analysis:
        """Score a file, or a list, with one line for each of the corpus's sentences."""
        lines = read_output(output, self.examples, self.corpus.name, encoding)
        scored = [line for line, e in zip(lines, self.examples, strict=True) if e.references]
        return Analysis(self.metric, self.annotated, scored)

    def evaluate(self, corrector: Corrector, threshold: float | None, title: str) -> Analysis:
        outputs = correct_examples(corrector, self.annotated, title, None, threshold)
        corrector.warn_of_faults()
        return self.scored(outputs)

    def scored(self, outputs: Sequence[str]) -> Analysis:
        """Of a corrector's output for each annotated sentence."""
        if not self._toolkit.language.spaced:
            # The metric segments the output afresh, as a shared task does.
            outputs = [
                "".join(output.split()) if example.tokenized else output
                for output, example in zip(outputs, self.annotated, strict=True)
            ]
        return Analysis(self.metric, self.annotated, outputs)

    def evaluate_detector(self, corrector: Corrector, threshold: float | None) -> Analysis:
        """For a metric that has `measure_flags`."""
        sources = [example.source for example in self.annotated]
        flags = corrector.detect(
            sources, tokenized=self.annotated[0].tokenized, threshold=threshold
        )
        statistics = self.metric.measure_flags(flags)  # type: ignore[attr-defined]
        return Analysis(self.metric, self.annotated, sources, statistics)


def correct_examples(
    corrector: Corrector,
    examples: Sequence[Example],
    title: str,
    deadline: float | None,
    threshold: float | None = None,
    until_wrong: bool = False,
    ranks: Ranks | None = None,
) -> list[str]:
    """Correct all the examples or, given a deadline, as many of the first as fit.

    Each of the `ranks` corrects every n-th chunk, and gets all the outputs.
    """
    began, team = time.monotonic(), ranks or Ranks()
    chunks, outputs = list(_chunks(examples)), list[str]()
    with progress(title) as report:
        for first in range(0, len(chunks), team.size):
            if ranks:  # What a model remembers changes its batches, and differs between ranks.
                corrector.forget()
            mine = chunks[first + team.rank] if first + team.rank < len(chunks) else ()
            own, before = corrector.outputs(mine, threshold, until_wrong), len(outputs)
            outputs += chain(*team.gather(own))
            done, spent = len(outputs) / len(examples), time.monotonic() - began
            if deadline is not None:
                half_a_round = (len(outputs) - before) / len(outputs) / 2
                if team.share(began + spent * (1 + half_a_round) > deadline):
                    break
                done = max(done, spent / (deadline - began))
            report(done, f"{len(outputs):,} sentences")
    return outputs


def _chunks(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    """They grow, for fuller batches, but depend neither on the clock nor on the ranks: only the
    same batches give the same bits."""
    start = 0
    while start < len(examples):
        size = min(max(MIN_CHUNK, start // 4), MAX_CHUNK)
        yield examples[start : start + size]
        start += size
