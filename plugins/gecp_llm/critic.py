"""LM-Critic (Yasunaga et al., 2021): a sentence passes if no close variant is more probable."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from gecp.plugin import Language, TokenEdit, Toolkit, apply_to_words, derive_seed
from gecp_engine import SentenceCache
from gecp_llm.local import LocalModel

VARIANTS = 32

Words = tuple[str, ...]


class LmCritic:
    def __init__(self, model: str, toolkit: Toolkit) -> None:
        self._model, self._language = LocalModel(model), toolkit.language
        self._memory: SentenceCache[Words, bool] = SentenceCache()

    def passes(self, sentences: Sequence[Words]) -> list[bool]:
        return self._memory.get_or_compute(sentences, lambda new: [*map(self._passes, new)])

    def _passes(self, words: Words) -> bool:
        texts = [
            _as_prose(own, self._language) for own in (words, *variants(words, self._language))
        ]
        own, *others = self._model.log_probabilities(texts)
        return all(other <= own for other in others)


def variants(words: Words, language: Language) -> list[Words]:
    """Sentences one small step away. A step that makes a mistake in one can mend it in another."""
    rng = Random(derive_seed(*words))
    found = dict.fromkeys(tuple(apply_to_words(words, [e])) for e in _steps(words, language, rng))
    others = [other for other in found if other and other != words]
    return rng.sample(others, min(VARIANTS, len(others)))


def _steps(words: Words, language: Language, rng: Random) -> Iterator[TokenEdit]:
    for at, word in enumerate(words):
        yield from filter(None, (rule.corrupt(words, at, rng) for rule in language.noise_rules()))
        for slip in language.related("slip", words, at, at + 1):
            yield TokenEdit(at, at + 1, (slip,))
        if len(word) > 3 and word.isalpha():
            i = rng.randrange(1, len(word) - 1)
            yield TokenEdit(at, at + 1, (word[:i] + word[i + 1] + word[i] + word[i + 2 :],))


def _as_prose(words: Words, language: Language) -> str:
    return words[0] + "".join(
        language.space(left, right) + right for left, right in pairwise(words)
    )
