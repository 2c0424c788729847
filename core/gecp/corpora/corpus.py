"""Examples, and corpora that stream them."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

ATTACK = "ATTACK"
"""The type of a gold edit that undoes a perturbation."""
UNCORRECTED = "UNK", "Um"
"""The types of a gold edit that marks an error which its annotator could not correct."""


class GoldEdit(NamedTuple):
    """An annotator's edit of the tokens `start` to `end`. Any of the corrections is right."""

    start: int
    end: int
    corrections: tuple[str, ...]
    type: str


@dataclass(frozen=True)
class Example:
    id: str
    source: str
    references: tuple[str, ...]
    """Empty where nobody has corrected the sentence."""
    tokenized: bool = False
    gold: tuple[tuple[GoldEdit, ...], ...] | None = None
    """From an M2 file: the edits behind each reference."""

    @property
    def erroneous(self) -> bool:
        """Whether some annotator changed the source."""
        return any(reference.split() != self.source.split() for reference in self.references)


@dataclass(frozen=True)
class CorpusStats:
    sentences: int
    erroneous: int
    references: int
    """Over all sentences."""
    unannotated: int
    tokenized: bool
    fingerprint: str
    """Covers sources, references and gold edits; not ids, encoding or layout."""


class Corpus:
    """Examples that can be read any number of times, without being held in memory."""

    def __init__(
        self,
        name: str,
        read: Callable[[], Iterable[Example]],
        licence: str = "unknown",
        metric: str | None = None,
    ) -> None:
        self.name = name
        self.licence = licence
        self.metric = metric
        """The metric that this data set is scored by, if it has one of its own."""
        self._read = read

    @classmethod
    def of(cls, name: str, examples: Iterable[Example]) -> "Corpus":
        """A corpus held in memory."""
        held = tuple(examples)
        return cls(name, lambda: held)

    @classmethod
    def joined(cls, corpora: Sequence["Corpus"]) -> "Corpus":
        return cls(" + ".join(c.name for c in corpora), lambda: chain.from_iterable(corpora))

    def __iter__(self) -> Iterator[Example]:
        return iter(self._read())

    def where(self, keep: Callable[[Example], bool]) -> "Corpus":
        return Corpus(self.name, lambda: filter(keep, self), self.licence)

    def converted(self, convert: Callable[[str], str]) -> "Corpus":
        """With each source and each reference converted."""

        def read() -> Iterator[Example]:
            for e in self:
                yield replace(
                    e, source=convert(e.source), references=(*map(convert, e.references),)
                )

        return Corpus(self.name, read, self.licence)

    def reversed(self) -> "Corpus":
        """From each reference to its source."""

        def read() -> Iterator[Example]:
            for e in self:
                rights = filter(None, e.references)
                yield from (Example(e.id, right, (e.source,), e.tokenized) for right in rights)

        return Corpus(f"{self.name}, reversed", read, self.licence)

    @cached_property
    def stats(self) -> CorpusStats:
        digest = sha256()
        sentences = erroneous = references = unannotated = tokenized = 0
        for example in self:
            content = [example.source, example.references, example.gold]
            digest.update(json.dumps(content).encode())
            sentences += 1
            erroneous += example.erroneous
            references += len(example.references)
            unannotated += not example.references
            tokenized += example.tokenized
        fingerprint = digest.hexdigest()[:16]
        return CorpusStats(
            sentences, erroneous, references, unannotated, tokenized > 0, fingerprint
        )
