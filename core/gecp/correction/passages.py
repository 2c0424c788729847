"""Splits texts into the sentences that a model reads, and regroups the model's answers by text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TypeVar

import regex

from gecp.correction.inputs import ModelInput
from gecp.system.errors import GecpError
from gecp.text.codespans import merge_code_tokens
from gecp.text.edits import Sentence
from gecp.text.toolkit import Toolkit

MAX_TEXT = 1_000_000  # The largest number of characters in one text.
_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Passage:
    """One text that is being corrected, with its sentences."""

    text: str
    normal: str
    """The text with its writer's conventions normalized. It has the same offsets as `text`."""
    tokenized: bool
    sentences: list[ModelInput]
    document: str = ""
    """The document that the text is part of. It supplies the conventions that the text lacks."""

    @classmethod
    def split(
        cls, text: str, tokenized: bool, toolkit: Toolkit, repairing: bool, document: str = ""
    ) -> "Passage":
        if len(text) > MAX_TEXT:
            raise GecpError(
                f"A text has {len(text):,} characters, and the limit is {MAX_TEXT:,}. "
                "Split it into paragraphs."
            )
        language, normal = toolkit.language, toolkit.normalize(text)
        tokens = merge_code_tokens(normal, toolkit.tokens(normal, tokenized))
        ends = []
        for line in _LINE.finditer(normal):
            if not (tokenized and language.spaced):
                ends += [line.start() + end for end in language.sentence_ends(line[0])]
            ends.append(line.end())
        cuts = [bisect_left(tokens, end, key=lambda token: token.start) for end in ends]
        parts = (tokens[start:end] for start, end in pairwise([0, *cuts]) if start < end)
        sentences = [ModelInput.of(normal, part, tokenized, toolkit, repairing) for part in parts]
        return cls(text, normal, tokenized, sentences, document)


def sentences_of(passages: Sequence[Passage]) -> list[Sentence]:
    return [each.sentence for passage in passages for each in passage.sentences]


def by_passage(
    passages: Sequence[Passage], answers: Iterable[Answer]
) -> Iterator[tuple[Passage, list[tuple[ModelInput, Answer]]]]:
    """Yield each passage with the pairs of its sentences and their answers."""
    remaining = iter(answers)
    for passage in passages:
        taken = islice(remaining, len(passage.sentences))
        yield passage, list(zip(passage.sentences, taken, strict=True))
