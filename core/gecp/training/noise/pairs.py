"""Turns clean text into training pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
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


class NoiseModel(Protocol):
    def make(self, words: Sequence[str], rng: Random) -> list[TokenEdit]:
        """Return edits that corrupt a sentence, in order and without overlap."""


class Noise:
    """A source of synthetic errors. It never touches protected text, such as an address.

    Args:
        lang: The language code.
        rate: The number of errors per token. Each kind has its own default.
        kind: `"language"` for the language's rules, `"fitted"` for noise that is fitted to `real`,
            or `"direct"` or `"corruption"` for language-independent noise.
        text: The corpus from which the language-independent kinds draw random words.
        real: The pairs that fitted noise is fitted to.
        grammar: The factor on the weights of the language's rules for errors in grammar.
        ambiguous: Whether to use the rules whose result is often correct text too.

    Raises:
        GecpError: The kind is unknown, the language has no noise rules, or `real` is missing.
    """

    def __init__(
        self,
        lang: str,
        rate: float | None = None,
        kind: str = "language",
        text: Corpus | None = None,
        real: Corpus | None = None,
        grammar: float = 1,
        ambiguous: bool = True,
    ) -> None:
        # The rules are written for the language's own tokens, whatever the model's are.
        self._toolkit = toolkit = Toolkit.create(lang)
        self._kind = kind
        self._protection = Protection(toolkit.language)
        words = (word for e in text or () for word in toolkit.words(e.source, e.tokenized))
        self._model: NoiseModel
        rules = [
            replace(rule, weight=rule.weight * grammar) if rule.grammar else rule
            for rule in toolkit.language.noise_rules()
            if (grammar or not rule.grammar) and (ambiguous or not rule.ambiguous)
        ]
        if kind == "language":
            per_token = toolkit.language.errors_per_token if rate is None else rate
            self._model = RuleNoise(rules, per_token)
            if not self._model.rules:
                raise GecpError(
                    f"The language {lang!r} has no noise rules. Give corrected pairs with --train, "
                    "or choose the noise `corruption`, which needs none."
                )
        elif kind == "fitted":
            if real is None:
                raise GecpError("Fitted noise needs corrected pairs: --train, or --fit.")
            self._model = fitted_rules(real, toolkit, rules, rate)
        elif kind == "direct":
            self._model = DirectNoise(words)
        elif kind == "corruption":
            self._model = Corruption(words, rate)
        else:
            raise unknown_name_error("noise", kind, KINDS)

    def pairs(self, text: Corpus, copies: int, seed: int) -> Corpus:
        """Make training pairs from clean text.

        Args:
            text: The clean sentences, as the sources of a corpus.
            copies: The number of passes over the text. Each pass makes new errors.
            seed: The seed. The same seed gives the same pairs.

        Returns:
            A corpus whose sources are noisy and whose references are the clean sentences.
        """

        def read() -> Iterator[Example]:
            for copy in range(copies):
                for number, clean in enumerate(text):
                    rng = Random(derive_seed(seed, copy, number))
                    noisy = self.corrupt(clean.source, clean.tokenized, rng)
                    yield Example(f"{clean.id}#{copy}", noisy, (clean.source,), clean.tokenized)

        kind = "" if self._kind == "language" else f"{self._kind} "
        return Corpus(f"{text.name} with {kind}noise", read, text.licence)

    def corrupt(self, text: str, tokenized: bool, rng: Random) -> str:
        """Add errors to one text.

        Args:
            text: The clean text.
            tokenized: Whether spaces separate the text's tokens.
            rng: The generator for all random choices.

        Returns:
            The noisy text, which may be unchanged, but is never emptied.
        """
        tokens = self._toolkit.tokens(text, tokenized)
        edits = self._model.make([token.text for token in tokens], rng) if tokens else []
        if not edits:
            return text
        edits = self._protection.spans(text).allow(tokens, edits)
        return apply(text, self._toolkit.edit(text, tokens, edits, tokenized)).strip() or text


def with_added_noise(pairs: Corpus, noises: Sequence[Noise], seed: int) -> Corpus:
    """Corrupt each source further with one of the noises, and keep its references."""

    def read() -> Iterator[Example]:
        for number, pair in enumerate(pairs):
            rng = Random(derive_seed(seed, number))
            source = rng.choice(noises).corrupt(pair.source, pair.tokenized, rng)
            yield Example(pair.id, source, pair.references, pair.tokenized)

    return Corpus(f"{pairs.name} with more mistakes", read, pairs.licence)
