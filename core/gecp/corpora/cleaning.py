"""Finds the pairs that would harm training, and splits a corpus without parting near copies."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

import regex
from rapidfuzz.distance import Indel

from gecp.corpora.copies import CopyIndex, plain_words
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.memory import Data, as_corpus, as_files
from gecp.corpora.reading import read_corpus
from gecp.system.errors import GecpError
from gecp.text.language import Language
from gecp.text.toolkit import Toolkit

_MARKUP = regex.compile(
    r"</?[a-zA-Z][\w:-]*(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>|&(?:[a-z]{2,6}|#\d+|#x[\da-fA-F]+);"
    r"|\[/[a-z][\w-]*\]|\*\*\S[^*]*\*\*|\]\(https?:|\\[a-z]{2,}\{|\ufffd"
)
_MIN_WORDS = 4  # A shorter text tells nothing of its language, and may be rewritten whole.
_MIN_KNOWN = 0.4  # Text in the language has at least this share of its words.
_MIN_SHARED_WORDS, _MIN_SHARED_LETTERS = 0.3, 0.55


@dataclass(frozen=True)
class Rejection:
    """A pair that `gecp.clean_corpus` has left out, with the reason."""

    id: str
    reason: str
    source: str
    references: tuple[str, ...]


class Cleaned:
    """The result of `gecp.clean_corpus`. It holds one reason for each pair, and no text."""

    def __init__(self, corpus: Corpus, reasons: Sequence[str | None]) -> None:
        self._corpus, self._reasons = corpus, reasons
        self.kept = _labelled(corpus, reasons, None)
        """The pairs that pass."""
        self.reasons = dict(Counter(filter(None, reasons)).most_common())
        """The number of rejected pairs for each reason, the commonest first."""

    def rejected(self) -> Iterator[Rejection]:
        """Read the rejected pairs.

        Yields:
            Each rejected pair, in the order of the corpus.
        """
        for example, reason in zip(self._corpus, self._reasons, strict=True):
            if reason:
                yield Rejection(example.id, reason, example.source, example.references)


def clean_corpus(data: Data, lang: str, *, against: Data = ()) -> Cleaned:
    """Leave out duplicates, test sentences, misaligned pairs, markup and other languages.

    Args:
        data: A corpus, rows in memory, a data set's name, or a file of pairs.
        lang: The code of the language that the pairs should be in.
        against: One corpus or a list of them, whose exact and near copies are rejected.

    Returns:
        The kept pairs, whose text is unchanged, and the rejected ones with their reasons.

    Example:
        ```python
        cleaned = gecp.clean_corpus(frame, "en", against="test.m2")
        print(cleaned.reasons, pandas.DataFrame(cleaned.rejected()))
        ```
    """
    corpus, language = as_corpus(data), Toolkit.create(lang).language
    held_out = [*map(read_corpus, as_files(against))]
    return Cleaned(corpus, list(_reasons_to_reject(corpus, language, held_out)))


def split_corpus(
    data: Data, *, dev: float = 0.1, test: float = 0.1, seed: int = 0
) -> dict[str, Corpus]:
    """Split a corpus at random, keeping near copies in one part.

    Args:
        data: A corpus, rows in memory, a data set's name, or a file of pairs.
        dev: The share of the pairs for the dev set. With 0, there is no such part.
        test: The share of the pairs for the test set. With 0, there is no such part.
        seed: The seed of the draw.

    Returns:
        The parts, under the keys `train`, `dev` and `test`.

    Raises:
        GecpError: The shares leave nothing to train on, or a part would be empty.

    Example:
        ```python
        parts = gecp.split_corpus("pairs.tsv")
        run = gecp.train("en", train=parts["train"], dev=parts["dev"])
        ```
    """
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise GecpError("The shares of dev and test must be 0 or more, and sum to less than 1.")
    corpus = as_corpus(data)
    parts = _assign_parts(corpus, {"dev": dev, "test": test}, seed)
    return {
        name: _labelled(corpus, parts, name) for name in ("train", "dev", "test") if name in parts
    }


def _reasons_to_reject(
    corpus: Corpus, language: Language, held_out: Sequence[Corpus]
) -> Iterator[str | None]:
    """Yield for each pair the first reason to reject it, or None."""
    tests, seen = CopyIndex(), set[int]()
    for example in Corpus.joined(held_out):
        for text in dict.fromkeys((example.source, *example.references)):
            tests.add(text)
    is_word = lru_cache(100_000)(language.can_write)

    def is_foreign(text: str) -> bool:
        words = [word for word in plain_words(text) if word.isalpha()]
        return len(words) >= _MIN_WORDS and sum(map(is_word, words)) < _MIN_KNOWN * len(words)

    def reason(example: Example) -> str | None:
        texts = example.source, *example.references
        if not (example.source and any(example.references)):
            return "empty"
        if any(map(_MARKUP.search, texts)):
            return "markup"
        if any(map(is_foreign, example.references)):
            return "wrong language"
        if any(_is_unrelated(example.source, reference) for reference in example.references):
            return "misaligned"
        if held_out and any(map(tests.has_copy, dict.fromkeys(texts))):
            return "test copy"
        if (key := hash(tuple("".join(text.split()) for text in texts))) in seen:
            return "duplicate"
        seen.add(key)
        return None

    return map(reason, corpus)


def _is_unrelated(source: str, reference: str) -> bool:
    """A sentence full of misspellings shares few words with its correction, but many letters."""
    old, new = plain_words(source), plain_words(reference)
    return (
        max(len(old), len(new)) >= _MIN_WORDS
        and Indel.normalized_similarity(old, new) < _MIN_SHARED_WORDS
        and Indel.normalized_similarity("".join(old), "".join(new)) < _MIN_SHARED_LETTERS
    )


def _assign_parts(corpus: Corpus, shares: Mapping[str, float], seed: int) -> list[str]:
    """Name the part of each pair: one of `shares`, or else `train`."""
    groups = _groups(corpus)
    Random(seed).shuffle(groups)
    parts = ["train"] * sum(map(len, groups))
    room = {name: max(round(share * len(parts)), 1) for name, share in shares.items() if share}
    for group in groups:
        if part := next((name for name in room if room[name] >= len(group)), None):
            room[part] -= len(group)
            for row in group:
                parts[row] = part
    if missing := sorted({"train", *room} - set(parts)):
        raise GecpError(
            f"{corpus.name} has too few distinct sentences to fill {missing[0]}. "
            "Give more data, or other shares."
        )
    return parts


def _groups(corpus: Corpus) -> list[list[int]]:
    """Group the rows that a chain of copies connects."""
    index, parents = CopyIndex(), list[int]()

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    for row, example in enumerate(corpus):
        parents.append(row)
        for copy in index.add(example.source):
            parents[root(copy)] = row
    groups: dict[int, list[int]] = {}
    for row in range(len(parents)):
        groups.setdefault(root(row), []).append(row)
    return list(groups.values())


def _labelled(corpus: Corpus, labels: Sequence[str | None], wanted: str | None) -> Corpus:
    """Return the pairs that have this label."""

    def read() -> Iterator[Example]:
        return (example for example, label in zip(corpus, labels, strict=True) if label == wanted)

    return Corpus(wanted or corpus.name, read, corpus.licence)
