"""Texts as the sentences that a model reads, and the model's answers back on those texts."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TypeVar

import regex

from gecp.edits import Sentence, Token
from gecp.errors import GecpError
from gecp.toolkit import Toolkit

MAX_TEXT = 1_000_000  # characters in one text
_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Passage:
    text: str
    tokenized: bool
    sentences: list[list[Token]]
    """The tokens of each, with offsets into the whole text."""

    @classmethod
    def split(cls, text: str, tokenized: bool, toolkit: Toolkit) -> "Passage":
        if len(text) > MAX_TEXT:
            raise GecpError(
                f"A text has {len(text):,} characters, and the limit is {MAX_TEXT:,}. "
                "Split it into paragraphs."
            )
        language = toolkit.language
        tokens = toolkit.tokens(text, tokenized)
        ends = []
        for line in _LINE.finditer(text):
            if not (tokenized and language.spaced):
                ends += [line.start() + end for end in language.sentence_ends(line[0])]
            ends.append(line.end())
        cuts = [bisect_left(tokens, end, key=lambda token: token.start) for end in ends]
        sentences = [tokens[start:end] for start, end in pairwise([0, *cuts]) if start < end]
        return cls(text, tokenized, sentences)


def sentences_of(passages: Sequence[Passage]) -> list[Sentence]:
    return [
        Sentence(passage.text[tokens[0].start : tokens[-1].end], tuple(t.text for t in tokens))
        for passage in passages
        for tokens in passage.sentences
    ]


def by_passage(
    passages: Sequence[Passage], answers: Iterable[Answer]
) -> Iterator[tuple[Passage, list[tuple[list[Token], Answer]]]]:
    """Each passage, with the tokens of each of its sentences beside the answer for it."""
    remaining = iter(answers)
    for passage in passages:
        own = islice(remaining, len(passage.sentences))
        yield passage, list(zip(passage.sentences, own, strict=True))
