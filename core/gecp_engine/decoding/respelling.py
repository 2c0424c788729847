"""Mends what a decoder writes for a misspelt word.

Subwords hide spelling. So a briefly trained decoder sees that `dificult` is wrong, and then
writes any word that fits the sentence. The language's dictionary knows which was meant.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from gecp.plugin import Language, TokenEdit
from gecp_engine.decoding.vocabulary import Vocabulary

CONFIDENCE = {1: 0.8, 2: 0.5}  # by the slips that are undone: how often that is right on W&I dev
SURE = 0.8  # An edit with this confidence stays the decoder's.
_ALIKE = 0.65  # of the letters make a word of the decoder's a respelling too


def respell(
    words: Sequence[str], edits: Sequence[TokenEdit], language: Language, vocabulary: Vocabulary
) -> Iterator[TokenEdit]:
    """Only words that the decoder edits are respelled, so names and jargon that it keeps stay."""
    for edit in edits:
        old = words[edit.start : edit.end]
        near = {
            at: found
            for at, word in enumerate(old, edit.start)
            if edit.confidence < SURE and (found := respellings(word, language, vocabulary))
        }
        if not near or _letters(old) == _letters(edit.words):  # as from `alot` to `a lot`
            yield edit
            continue
        for at, slips in near.items():
            own = [new for new in edit.words if _is_respelling(new, words[at], language)]
            best = own[0] if own else _likeliest(words[at], slips, vocabulary)
            confidence = max(CONFIDENCE[slips.get(best, 2)], edit.confidence * bool(own))
            yield replace(edit, start=at, end=at + 1, words=(best,), confidence=confidence)


def respellings(word: str, language: Language, vocabulary: Vocabulary) -> Mapping[str, int]:
    """A word with a subword of its own is common, whatever the dictionary says."""
    return language.respellings(word) if vocabulary.cost(word) > 1 else {}


def _letters(words: Sequence[str]) -> list[str]:
    return [letter for word in words for letter in word.lower() if letter.isalnum()]


def _is_respelling(new: str, word: str, language: Language) -> bool:
    is_alike = OSA.normalized_similarity(new.lower(), word) >= _ALIKE
    return is_alike and not language.respellings(new.lower())


def _likeliest(word: str, slips: Mapping[str, int], vocabulary: Vocabulary) -> str:
    """The nearest, and of those the commonest: common words have few and early subwords."""

    def rank(new: str) -> tuple[int, bool, int, int]:
        pieces = vocabulary.pieces(new)
        return slips[new], new[0] != word[0], len(pieces), max(pieces)

    return min(slips, key=rank)
