"""Scores system output, or a checkpoint, against a corpus."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Indel

from gecp.catalog import catalog
from gecp.console import log, progress
from gecp.corpus import Corpus, Example
from gecp.corrector import Corrector
from gecp.errors import GecpError
from gecp.formats.textfile import opened
from gecp.protocols import Metric
from gecp.scores import Score
from gecp.toolkit import Toolkit

MIN_CHUNK, MAX_CHUNK = 128, 4096  # sentences corrected between two looks at the clock
_RUN = 8  # so many stray lines in a row are no accident


class Benchmark:
    """A corpus and a metric. Only scores on one benchmark can be compared."""

    def __init__(self, gold: Corpus, toolkit: Toolkit, metric: str | None = None) -> None:
        self.corpus = gold
        self.examples = list(gold)
        self._spaced = toolkit.language.spaced
        self.annotated = [example for example in self.examples if example.references]
        if not self.annotated:
            raise GecpError(f"{gold.name} has no references, so nothing can be scored against it.")
        if skipped := len(self.examples) - len(self.annotated):
            log.info(f"{gold.name}: not scoring {skipped:,} sentence(s) that have no reference.")
        kind = catalog().load("metric", metric or toolkit.language.metric)
        self.metric: Metric[Any] = kind(self.annotated, toolkit)

    def read_output(self, hypotheses: str | Path | Sequence[str]) -> list[str]:
        """One hypothesis for each annotated sentence, from a file or a list that matches."""
        if isinstance(hypotheses, str | Path):
            with opened(hypotheses) as file:
                name, lines = file.name, [line for _, line in file.lines()]
        else:
            name, lines = "The output", list(hypotheses)
        wanted = len(self.examples)
        while len(lines) > wanted and not lines[-1].strip():
            lines.pop()
        if len(lines) > wanted and len(filled := [x for x in lines if x.strip()]) == wanted:
            lines = filled
        stray = _first_stray_line(self.examples, lines)
        if len(lines) != wanted:
            raise GecpError(
                f"{name} has {len(lines):,} lines, but {self.corpus.name} has {wanted:,} "
                f"sentences; they part at line {stray or min(len(lines), wanted) + 1:,}. "
                "Give one line for each sentence, in order."
            )
        if stray and wanted >= _RUN:
            raise GecpError(
                f"{name}, line {stray:,}: from here on the lines are not corrections of the "
                f"sentences in {self.corpus.name}. Check that the files belong together, in order."
            )
        return [line for line, e in zip(lines, self.examples, strict=True) if e.references]

    def score(self, hypotheses: Sequence[str]) -> Score:
        return self.metric.aggregate(self.metric.measure(hypotheses))

    def evaluate(self, corrector: Corrector, threshold: float | None, title: str) -> Score:
        outputs = correct_until(corrector, self.annotated, title, None, threshold)
        if not self._spaced:  # the metric segments the output afresh, as a shared task does
            outputs = [
                "".join(output.split()) if example.tokenized else output
                for output, example in zip(outputs, self.annotated, strict=True)
            ]
        return self.score(outputs)


def _first_stray_line(examples: Sequence[Example], lines: Sequence[str]) -> int | None:
    """The first of a run of lines that are unlike their own sources."""
    run = 0
    for number, (example, line) in enumerate(zip(examples, lines, strict=False), 1):
        output = "".join(line.lower().split())
        texts = ("".join(text.lower().split()) for text in (example.source, *example.references))
        # A looping or cut-off output still shares most of the shorter text's start.
        alike = any(
            Indel.normalized_similarity(text[: len(output)], output[: len(text)]) > 0.5
            for text in texts
        )
        run = 0 if alike else run + 1
        if run == _RUN:
            return number - run + 1
    return min(len(examples), len(lines)) - run + 1 if run and len(lines) != len(examples) else None


def correct_until(
    corrector: Corrector,
    examples: Sequence[Example],
    title: str,
    deadline: float | None,
    threshold: float | None = None,
) -> list[str]:
    """Correct all the examples or, given a deadline, as many of the first as fit."""
    began = time.monotonic()
    outputs: list[str] = []
    with progress(title) as report:
        while len(outputs) < len(examples):
            # Chunks grow, for fuller batches, but never depend on the clock: a repeat must see
            # the same batches to give the same bits.
            size = min(max(MIN_CHUNK, len(outputs) // 4), MAX_CHUNK)
            outputs += corrector.outputs(examples[len(outputs) : len(outputs) + size], threshold)
            done, spent = len(outputs) / len(examples), time.monotonic() - began
            if deadline is not None:
                if began + spent * (1 + size / len(outputs) / 2) > deadline:
                    break
                done = max(done, spent / (deadline - began))
            report(done, f"{len(outputs):,} sentences")
    return outputs
