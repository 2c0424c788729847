"""Examples, and corpora that stream them."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from gecp.text.edits import TokenEdit

ATTACK = "ATTACK"
"""The type of a gold edit that undoes a perturbation."""
UNCORRECTED = "UNK", "Um"
"""The types of a gold edit that marks an error which its annotator could not correct."""


class GoldEdit(NamedTuple):
    """An annotator's edit of the tokens from `start` to `end`. Any of its corrections is right."""

    start: int
    end: int
    corrections: tuple[str, ...]
    type: str

    @classmethod
    def from_edits(cls, edits: Iterable[TokenEdit]) -> tuple["GoldEdit", ...]:
        """Convert an aligner's edits to gold edits.

        Args:
            edits: The token edits of one sentence.

        Returns:
            Gold edits with one correction each.
        """
        return tuple(cls(e.start, e.end, (" ".join(e.words),), e.type) for e in edits)

    @property
    def has_correction(self) -> bool:
        """False if the annotator marked an error but could not correct it."""
        return self.type not in UNCORRECTED


@dataclass(frozen=True)
class Example:
    """A source sentence with its reference corrections.

    Example:
        >>> Example("1", "He go home.", ("He goes home.",)).erroneous
        True
    """

    id: str
    source: str
    references: tuple[str, ...]
    """The corrected sentences. The tuple is empty if the source is not annotated."""
    tokenized: bool = False
    """Whether spaces separate the tokens of the source and the references."""
    gold: tuple[tuple[GoldEdit, ...], ...] | None = None
    """The gold edits of each reference, if the example comes from an M2 file."""

    @property
    def erroneous(self) -> bool:
        """Whether some annotator changed the source."""
        return any(reference.split() != self.source.split() for reference in self.references)


@dataclass(frozen=True)
class CorpusStats:
    sentences: int
    erroneous: int
    references: int
    """The total number of references over all sentences."""
    unannotated: int
    tokenized: bool
    fingerprint: str
    """A hash of the sources, references and gold edits, but not of ids, encoding or layout."""


class Corpus:
    """Examples that can be iterated over any number of times, without being held in memory.

    Args:
        name: The name in messages and in the registry.
        read: A function that returns a fresh iterable of the examples.
        licence: The terms of the data, which checkpoints record.
        metric: The data set's official metric, if it has one.

    Example:
        >>> corpus = Corpus.of("tiny", [Example("1", "He go.", ("He goes.",))])
        >>> corpus.stats.erroneous, [example.source for example in corpus.reversed()]
        (1, ['He goes.'])
    """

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
        self._read = read

    @classmethod
    def of(cls, name: str, examples: Iterable[Example]) -> "Corpus":
        """Build a corpus in memory.

        Args:
            name: The name in messages and in the registry.
            examples: The examples, which are read at once.

        Returns:
            The corpus.
        """
        held = tuple(examples)
        return cls(name, lambda: held)

    @classmethod
    def joined(cls, corpora: Sequence["Corpus"]) -> "Corpus":
        """Concatenate corpora.

        Args:
            corpora: The corpora, in order.

        Returns:
            A corpus that streams each of them in turn.
        """
        return cls(" + ".join(c.name for c in corpora), lambda: chain.from_iterable(corpora))

    def __iter__(self) -> Iterator[Example]:
        return iter(self._read())

    def where(self, keep: Callable[[Example], bool]) -> "Corpus":
        """Filter the examples.

        Args:
            keep: A predicate that is true for the examples to keep.

        Returns:
            A corpus with the same name and licence.
        """
        return Corpus(self.name, lambda: filter(keep, self), self.licence)

    def converted(self, convert: Callable[[str], str]) -> "Corpus":
        """Apply a function to each source and each reference.

        Args:
            convert: The function from old text to new text.

        Returns:
            A corpus with the same name and licence.
        """

        def apply(e: Example) -> Example:
            return replace(e, source=convert(e.source), references=(*map(convert, e.references),))

        return Corpus(self.name, lambda: map(apply, self), self.licence)

    def reversed(self) -> "Corpus":
        """Swap sources and references, as for training a back-translation model.

        Returns:
            A corpus with one example for each non-empty reference.
        """

        def read() -> Iterator[Example]:
            for e in self:
                targets = filter(None, e.references)
                yield from (Example(e.id, target, (e.source,), e.tokenized) for target in targets)

        return Corpus(f"{self.name}, reversed", read, self.licence)

    @cached_property
    def stats(self) -> CorpusStats:
        """The corpus's counts and fingerprint. The first access reads the whole corpus."""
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
        counts = sentences, erroneous, references, unannotated
        return CorpusStats(*counts, tokenized > 0, digest.hexdigest()[:16])
