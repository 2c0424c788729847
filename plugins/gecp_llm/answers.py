"""Finds the corrected sentence in what a chat model says."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel

ALIKE = 0.6  # A correction has so much in common with its sentence.

_THOUGHT = re.compile(r"<think>.*?</think>", re.DOTALL)
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」|`([^`]+)`')
_LABEL = re.compile(r"^(?:[^:：]*[:：]|[-*>]\s|\d+\.\s)\s*")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]$")


def correction(source: str, answer: str) -> str | None:
    """None if the answer holds nothing like the sentence."""

    def likeness(text: str) -> float:
        return Indel.normalized_similarity("".join(source.split()), "".join(text.split()))

    lines = _THOUGHT.sub("", answer).splitlines()
    best = (max(_readings(line.strip(), source), key=likeness) for line in lines)
    alike = [text for text in best if likeness(text) >= ALIKE]
    # An answer may repeat the sentence beside its correction.
    changed = [text for text in alike if "".join(text.split()) != "".join(source.split())]
    return max(changed or alike, key=likeness, default=None)


def _readings(line: str, source: str) -> Iterator[str]:
    """The line, and the line without each thing that may be the model's and not the text's."""
    line = line if "**" in source else line.replace("**", "")
    for text in (line, _LABEL.sub("", line, 1)):
        yield text
        yield _ASIDE.sub("", text)
    yield from (next(filter(None, match.groups())) for match in _QUOTED.finditer(line))
