"""Extracts the corrected sentence from a chat model's answer."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel

MIN_SIMILARITY = 0.6
"""A text counts as a correction only if it is at least this similar to the source."""

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」|`([^`]+)`')
_LABEL = re.compile(r"^(?:[^:：]*[:：]|[-*>]\s|\d+\.\s)\s*")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]$")


def extract_correction(source: str, answer: str) -> str | None:
    """Return the part of the answer that is most like the source, or None if no part is similar."""

    def similarity(text: str) -> float:
        return Indel.normalized_similarity("".join(source.split()), "".join(text.split()))

    # A chat template may open the thought itself, and an unclosed thought has no answer after it.
    lines = answer.rpartition("</think>")[2].partition("<think>")[0].splitlines()
    best = (max(_candidates(line.strip(), source), key=similarity) for line in lines)
    similar = [text for text in best if similarity(text) >= MIN_SIMILARITY]
    # An answer may repeat the sentence beside its correction.
    changed = [text for text in similar if "".join(text.split()) != "".join(source.split())]
    return max(changed or similar, key=similarity, default=None)


def _candidates(line: str, source: str) -> Iterator[str]:
    """Yield the line, and the line without each label, aside or quote that the model may add."""
    line = line if "**" in source else line.replace("**", "")
    for text in (line, _LABEL.sub("", line, 1)):
        yield text
        yield _ASIDE.sub("", text)
    yield from (next(filter(None, match.groups())) for match in _QUOTED.finditer(line))
