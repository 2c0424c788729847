"""Reads a system's output, and refuses one that does not belong to the gold."""

from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Indel

from gecp.corpora.corpus import Example
from gecp.corpora.formats.records import MAX_SENTENCE
from gecp.system.errors import GecpError
from gecp.system.textfile import opened

_UNLIKE = 8  # so many lines in a row that resemble nothing are another file
_DISPLACED = 2  # so many in a row that resemble a neighbour's sentence are out of order
_REACH = 3  # how far to look for that neighbour


def read_output(
    output: str | Path | Sequence[str],
    gold: Sequence[Example],
    name: str,
    encoding: str | None = None,
) -> list[str]:
    """One line for each example."""
    if isinstance(output, str | Path):
        with opened(output, encoding, "--hyp-encoding") as file:
            label, lines = file.name, list(file.lines())
    else:
        label, lines = "The output", list(enumerate(output, 1))
    while len(lines) > len(gold) and not lines[-1][1].strip():
        lines.pop()
    if len(lines) > len(gold) == len(filled := [line for line in lines if line[1].strip()]):
        lines = filled
    if number := next((n for n, text in lines if len(text) > MAX_SENTENCE), None):
        raise GecpError(
            f"{label}, line {number}: it is over {MAX_SENTENCE:,} characters. If the system "
            "looped there, cut the line short."
        )
    texts = [text for _, text in lines]
    if len(lines) != len(gold):
        stray = _first_stray(gold, texts, displaced=1)
        line = min(len(lines), len(gold)) + 1 if stray is None else lines[stray][0]
        raise GecpError(
            f"{label} has {len(lines):,} lines, but {name} has {len(gold):,} sentences; they part "
            f"at line {line}. Give one line for each sentence, in order."
        )
    if (stray := _first_stray(gold, texts, _DISPLACED)) is not None:
        raise GecpError(
            f"{label}, line {lines[stray][0]}: this is no correction of "
            f"{gold[stray].source[:60]!r} in {name}, and the next line is astray too. "
            "Check that the files belong together, in the same order."
        )
    return texts


def _first_stray(gold: Sequence[Example], texts: Sequence[str], displaced: int) -> int | None:
    """The index at which a run of lines begins that are not their own sentences' corrections."""
    unlike = elsewhere = 0
    for index, (example, text) in enumerate(zip(gold, texts, strict=False)):
        output = _bare(text)
        own = _likeness(output, example)
        near = gold[max(index - _REACH, 0) : index + _REACH + 1] if own < 0.7 else ()
        fits_other = any(_likeness(output, other) > max(own + 0.25, 0.8) for other in near)
        elsewhere = elsewhere + 1 if fits_other else 0
        # Empty or looping output is poor, but it is not another file.
        unlike = (
            unlike + 1 if own < 0.5 and output and _bare(example.source)[:8] not in output else 0
        )
        if elsewhere == displaced or unlike == _UNLIKE:
            return index + 1 - (elsewhere if elsewhere == displaced else unlike)
    return None


def _likeness(output: str, example: Example) -> float:
    best = 0.0
    for text in (example.source, *example.references):
        best = max(best, Indel.normalized_similarity(_bare(text), output))
        if best > 0.9:
            break
    return best


def _bare(text: str) -> str:
    return "".join(text.lower().split())
