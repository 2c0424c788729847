"""Finds the pairs that would harm training, and splits a corpus without parting near copies."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random

import regex
from rapidfuzz.distance import Indel

from gecp.corpora.copies import CopyIndex, plain_words
from gecp.corpora.corpus import Corpus, Example
from gecp.system.errors import GecpError
from gecp.text.language import Language

_MARKUP = regex.compile(
    r"</?[a-zA-Z][\w:-]*(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>|&(?:[a-z]{2,6}|#\d+|#x[\da-fA-F]+);"
    r"|\[/[a-z][\w-]*\]|\*\*\S[^*]*\*\*|\]\(https?:|\\[a-z]{2,}\{|\ufffd"
)
_MIN_WORDS = 4  # A shorter text tells nothing of its language, and may be rewritten whole.
_MIN_KNOWN = 0.4  # Text in the language has at least this share of its words.
_MIN_SHARED_WORDS, _MIN_SHARED_LETTERS = 0.3, 0.55


def reasons_to_reject(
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


def assign_parts(corpus: Corpus, shares: Mapping[str, float], seed: int) -> list[str]:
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


def labelled(corpus: Corpus, labels: Sequence[str | None], wanted: str | None) -> Corpus:
    """Return the pairs that have this label."""

    def read() -> Iterator[Example]:
        return (example for example, label in zip(corpus, labels, strict=True) if label == wanted)

    return Corpus(corpus.name, read, corpus.licence)
