"""Reads a system's output, and refuses one that does not belong to the gold."""

from collections.abc import Sequence
from pathlib import Path

from gecp.corpora.corpus import Example
from gecp.corpora.formats.cells import similarity
from gecp.corpora.formats.records import MAX_SENTENCE
from gecp.system.errors import GecpError
from gecp.system.textfile import opened

_MAX_UNRELATED = 8  # N consecutive lines that resemble no sentence mean that the file is wrong.
_MAX_DISPLACED = 2  # N consecutive lines that resemble a neighbouring sentence are out of order.
_WINDOW = 3  # the number of neighbouring sentences to compare on each side


def read_output(
    output: str | Path | Sequence[str],
    gold: Sequence[Example],
    name: str,
    encoding: str | None = None,
) -> list[str]:
    """Return a system's output as one line for each gold example.

    Args:
        output: A file, or a list of lines.
        gold: The examples that the system corrected.
        name: What to call those examples in an error.
        encoding: The file's encoding. By default, this is detected.

    Returns:
        The lines.

    Raises:
        GecpError: The lines differ from the examples in number, or correct other sentences.

    Example:
        >>> read_output(["He goes.", ""], [Example("1", "He go.", ())], "the source")
        ['He goes.']
    """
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
        mismatch = _first_mismatch(gold, texts, displaced=1)
        line = min(len(lines), len(gold)) + 1 if mismatch is None else lines[mismatch][0]
        raise GecpError(
            f"{label} has {len(lines):,} lines, but {name} has {len(gold):,} sentences; they part "
            f"at line {line}. Give one line for each sentence, in order."
        )
    if (mismatch := _first_mismatch(gold, texts, _MAX_DISPLACED)) is not None:
        raise GecpError(
            f"{label}, line {lines[mismatch][0]}: this is no correction of "
            f"{gold[mismatch].source[:60]!r} in {name}, and the next line is astray too. "
            "Check that the files belong together, in the same order."
        )
    return texts


def _first_mismatch(gold: Sequence[Example], texts: Sequence[str], displaced: int) -> int | None:
    """Return the index that starts a run of lines which do not correct their own sources."""
    unrelated = elsewhere = 0
    for index, (example, text) in enumerate(zip(gold, texts, strict=False)):
        score = _similarity(text, example)
        near = gold[max(index - _WINDOW, 0) : index + _WINDOW + 1] if score < 0.7 else ()
        fits_other = any(_similarity(text, other) > max(score + 0.25, 0.8) for other in near)
        elsewhere = elsewhere + 1 if fits_other else 0
        # Empty or looping output is poor, but it is not another file.
        output, source = ("".join(side.lower().split()) for side in (text, example.source))
        unrelated = unrelated + 1 if score < 0.5 and output and source[:8] not in output else 0
        if elsewhere == displaced or unrelated == _MAX_UNRELATED:
            return index + 1 - (elsewhere if elsewhere == displaced else unrelated)
    return None


def _similarity(output: str, example: Example) -> float:
    best = 0.0
    for text in (example.source, *example.references):
        if (best := max(best, similarity(text, output))) > 0.9:
            break
    return best
