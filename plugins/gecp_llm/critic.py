"""LM-Critic (Yasunaga et al., 2021): a sentence passes if no close variant is more probable."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from gecp.plugin import Language, TokenEdit, Toolkit, apply_to_words, derive_seed
from gecp_engine import SentenceCache
from gecp_llm.local import LocalModel

MAX_NEIGHBOURS = 32

Words = tuple[str, ...]


class LmCritic:
    def __init__(self, model: str, toolkit: Toolkit) -> None:
        self._model, self._language = LocalModel(model), toolkit.language
        self._cache: SentenceCache[Words, bool] = SentenceCache()

    def passes(self, sentences: Sequence[Words]) -> list[bool]:
        return self._cache.get_or_compute(sentences, lambda new: [*map(self._passes, new)])

    def _passes(self, words: Words) -> bool:
        sentences = words, *neighbourhood(words, self._language)
        texts = [_detokenize(sentence, self._language) for sentence in sentences]
        original, *neighbours = self._model.log_probabilities(texts)
        return all(neighbour <= original for neighbour in neighbours)


def neighbourhood(words: Words, language: Language) -> list[Words]:
    """Sample sentences that are one small edit away.

    The edits come from the language's noise, since an edit that puts an error into one sentence
    can correct an error in another.
    """
    rng = Random(derive_seed(*words))
    edited = (tuple(apply_to_words(words, [edit])) for edit in _small_edits(words, language, rng))
    others = [other for other in dict.fromkeys(edited) if other and other != words]
    return rng.sample(others, min(MAX_NEIGHBOURS, len(others)))


def _small_edits(words: Words, language: Language, rng: Random) -> Iterator[TokenEdit]:
    for at, word in enumerate(words):
        yield from filter(None, (rule.corrupt(words, at, rng) for rule in language.noise_rules()))
        for confusion in language.related("slip", words, at, at + 1):
            yield TokenEdit(at, at + 1, (confusion,))
        if len(word) > 3 and word.isalpha():
            i = rng.randrange(1, len(word) - 1)
            yield TokenEdit(at, at + 1, (word[:i] + word[i + 1] + word[i] + word[i + 2 :],))


def _detokenize(words: Words, language: Language) -> str:
    return words[0] + "".join(language.space(a, b) + b for a, b in pairwise(words))
