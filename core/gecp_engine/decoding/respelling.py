"""Repairs what a decoder writes for a misspelt word.

Subwords hide spelling. A briefly trained decoder therefore sees that `dificult` is wrong, but then
writes any word that fits the sentence. The language's dictionary knows which word was meant.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from gecp.plugin import Language, TokenEdit
from gecp_engine.decoding.vocabulary import Vocabulary

CONFIDENCE = {1: 0.8, 2: 0.5}  # By edit distance, the precision of a respelling on W&I dev.
TRUSTED = 0.8  # The decoder's edit is kept from this confidence on.
_MIN_SIMILARITY = 0.65  # A word of the decoder's that is this similar counts as a respelling.


def respell(
    words: Sequence[str], edits: Sequence[TokenEdit], language: Language, vocabulary: Vocabulary
) -> Iterator[TokenEdit]:
    """Respell the misspelt words that the decoder edits. Names and jargon that it keeps stay."""
    for edit in edits:
        old = words[edit.start : edit.end]
        near = {
            at: candidates
            for at, word in enumerate(old, edit.start)
            if edit.confidence < TRUSTED and (candidates := respellings(word, language, vocabulary))
        }
        if not near or _letters(old) == _letters(edit.words):  # as from `alot` to `a lot`
            yield edit
            continue
        for at, distances in near.items():
            written = [new for new in edit.words if _is_respelling(new, words[at], language)]
            best = written[0] if written else _likeliest(words[at], distances, vocabulary)
            confidence = max(CONFIDENCE[distances.get(best, 2)], edit.confidence * bool(written))
            yield replace(edit, start=at, end=at + 1, words=(best,), confidence=confidence)


def respellings(word: str, language: Language, vocabulary: Vocabulary) -> Mapping[str, int]:
    """Return the nearby dictionary words with their edit distances. A word that is a single
    subword is common, so it gets none, whatever the dictionary says."""
    return language.respellings(word) if vocabulary.cost(word) > 1 else {}


def _letters(words: Sequence[str]) -> list[str]:
    return [letter for word in words for letter in word.lower() if letter.isalnum()]


def _is_respelling(new: str, word: str, language: Language) -> bool:
    is_alike = OSA.normalized_similarity(new.lower(), word) >= _MIN_SIMILARITY
    return is_alike and not language.respellings(new.lower())


def _likeliest(word: str, distances: Mapping[str, int], vocabulary: Vocabulary) -> str:
    """Choose the nearest word, and then the commonest: a common word has few subwords, with low
    ids."""

    def rank(new: str) -> tuple[int, bool, int, int]:
        pieces = vocabulary.pieces(new)
        return distances[new], new[0] != word[0], len(pieces), max(pieces)

    return min(distances, key=rank)
