"""Turns clean text into training pairs."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Protocol

from gecp.corpora.corpus import Corpus, Example
from gecp.system.errors import GecpError, unknown_name_error
from gecp.system.seeds import derive_seed
from gecp.text.edits import TokenEdit, apply
from gecp.text.protection import Protection
from gecp.text.toolkit import Toolkit
from gecp.training.noise.fitting import fitted_rules
from gecp.training.noise.generic import Corruption, DirectNoise
from gecp.training.noise.rules import RuleNoise

KINDS = ("language", "fitted", "direct", "corruption")


class Mistakes(Protocol):
    def make(self, words: Sequence[str], rng: Random) -> list[TokenEdit]:
        """Edits that spoil a sentence, in order and without overlap."""


class Noise:
    def __init__(
        self,
        lang: str,
        rate: float | None = None,
        kind: str = "language",
        text: Corpus | None = None,
        real: Corpus | None = None,
    ) -> None:
        """Random words are drawn from `text`. `real` is the pairs that the noise is fitted to."""
        # The rules are written for the language's own tokens, whatever the model's are.
        self._kit = kit = Toolkit.create(lang)
        self._kind = kind
        self._protection = Protection(kit.language)
        words = (word for e in text or () for word in kit.words(e.source, e.tokenized))
        self._mistakes: Mistakes
        if kind == "language":
            own = kit.language.errors_per_token if rate is None else rate
            self._mistakes = RuleNoise(kit.language.noise_rules(), own)
            if not self._mistakes.rules:
                raise GecpError(
                    f"The language {lang!r} has no noise rules. Give corrected pairs with --train, "
                    "or choose the noise `corruption`, which needs none."
                )
        elif kind == "fitted":
            if real is None:
                raise GecpError("Fitted noise needs corrected pairs: --train, or --fit.")
            self._mistakes = fitted_rules(real, kit, rate)
        elif kind == "direct":
            self._mistakes = DirectNoise(words)
        elif kind == "corruption":
            self._mistakes = Corruption(words, rate)
        else:
            raise unknown_name_error("noise", kind, KINDS)

    def pairs(self, text: Corpus, copies: int, seed: int) -> Corpus:
        """`copies` passes over the text, each with fresh mistakes."""

        def read() -> Iterator[Example]:
            for copy in range(copies):
                for number, clean in enumerate(text):
                    rng = Random(derive_seed(seed, copy, number))
                    noisy = self.corrupt(clean.source, clean.tokenized, rng)
                    yield Example(f"{clean.id}#{copy}", noisy, (clean.source,), clean.tokenized)

        kind = "" if self._kind == "language" else f"{self._kind} "
        return Corpus(f"{text.name} with {kind}noise", read, text.licence)

    def corrupt(self, text: str, tokenized: bool, rng: Random) -> str:
        tokens = self._kit.tokens(text, tokenized)
        edits = self._mistakes.make([token.text for token in tokens], rng) if tokens else []
        if not edits:
            return text
        edits = self._protection.spans(text).allow(tokens, edits)
        return apply(text, self._kit.edit(text, tokens, edits, tokenized)).strip() or text


def with_more_mistakes(pairs: Corpus, noises: Sequence[Noise], seed: int) -> Corpus:
    """Each source keeps its references, and is spoilt further by one of the noises."""

    def read() -> Iterator[Example]:
        for number, pair in enumerate(pairs):
            rng = Random(derive_seed(seed, number))
            source = rng.choice(noises).corrupt(pair.source, pair.tokenized, rng)
            yield Example(pair.id, source, pair.references, pair.tokenized)

    return Corpus(f"{pairs.name} with more mistakes", read, pairs.licence)
