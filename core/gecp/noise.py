"""Turns clean text into training pairs with a language's noise rules."""

from collections.abc import Iterator, Sequence
from random import Random

from gecp.corpus import Corpus, Example
from gecp.edits import TokenEdit, apply
from gecp.errors import GecpError
from gecp.language import NoiseRule
from gecp.protection import Protection
from gecp.seeds import derive_seed
from gecp.toolkit import Toolkit

CLEAN_SHARE = 0.15  # of sentences stay correct, so that a model learns to leave them alone
ATTEMPTS = 6  # rules tried for each mistake


class Noise:
    def __init__(self, lang: str, rate: float | None = None) -> None:
        # The rules are written for the language's own tokens, whatever the model's are.
        self._kit = Toolkit.create(lang)
        self._rules = self._kit.language.noise_rules()
        self._protection = Protection(self._kit.language)
        self._rate = self._kit.language.errors_per_token if rate is None else rate
        if not self._rules:
            raise GecpError(
                f"The language {lang!r} has no noise rules, so it cannot learn from clean text. "
                "Give corrected pairs with --train."
            )

    def pairs(self, text: Corpus, copies: int, seed: int) -> Corpus:
        """`copies` passes over the text, each with fresh mistakes."""

        def read() -> Iterator[Example]:
            for copy in range(copies):
                for number, clean in enumerate(text):
                    rng = Random(derive_seed(seed, copy, number))
                    noisy = self.corrupt(clean.source, clean.tokenized, rng)
                    yield Example(f"{clean.id}#{copy}", noisy, (clean.source,), clean.tokenized)

        return Corpus(f"{text.name} with noise", read, text.licence)

    def corrupt(self, text: str, tokenized: bool, rng: Random) -> str:
        tokens = self._kit.tokens(text, tokenized)
        if not tokens or rng.random() < CLEAN_SHARE:
            return text
        words = [token.text for token in tokens]
        wanted = max(1, sum(rng.random() < self._rate for _ in words))
        edits: list[TokenEdit] = []
        weights = [rule.weight for rule in self._rules]
        for rule in rng.choices(self._rules, weights, k=wanted * ATTEMPTS):
            if edit := _place(rule, words, edits, rng):
                edits.append(edit)
            if len(edits) == wanted:
                break
        edits = self._protection.spans(text).allow(tokens, sorted(edits, key=lambda e: e.start))
        return apply(text, self._kit.edit(text, tokens, edits, tokenized)).strip() or text


def _place(
    rule: NoiseRule, words: Sequence[str], taken: Sequence[TokenEdit], rng: Random
) -> TokenEdit | None:
    """The rule's mistake at a random position where it applies, clear of the other mistakes."""
    for position in rng.sample(range(len(words)), len(words)):
        edit = rule.corrupt(words, position, rng)
        if (
            edit
            and edit.words != tuple(words[edit.start : edit.end])
            and all(edit.end < other.start or other.end < edit.start for other in taken)
        ):
            return edit
    return None
