"""Corrects text with any model: splits it, asks for edits, and puts them on the untouched text."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

from gecp.catalog import catalog
from gecp.checkpoint import Checkpoint
from gecp.console import log
from gecp.corpus import Example
from gecp.edits import Alternative, Correction, Edit, ScoredWord, Token, TokenEdit, apply
from gecp.errors import GecpError
from gecp.filtering import accepted, cautious
from gecp.nbest import best_joined
from gecp.passages import Passage, by_passage, sentences_of
from gecp.protection import Protection
from gecp.protocols import Critic, Predictor
from gecp.settings import MAX_BEAM, Options, validate
from gecp.toolkit import Toolkit

DEFAULT_CRITIC = "lm"


class Corrector:
    def __init__(
        self, predictor: Predictor, toolkit: Toolkit, threshold: float = 0.5, caution: float = 1
    ) -> None:
        self.toolkit = toolkit
        self.threshold = threshold
        self._caution = caution
        self._predictor: Any = predictor
        self._critic: tuple[str, Critic] | None = None
        self._reported: Counter[str] = Counter()
        self._held: Checkpoint | None = None

    @classmethod
    def open(
        cls,
        checkpoint: Checkpoint,
        engine: str = "auto",
        tokenizer: str | None = None,
        aligner: str | None = None,
        decoding: Mapping[str, Any] | None = None,
        critic: str | None = None,
    ) -> "Corrector":
        """Load a checkpoint, and check each of its files."""
        manifest = checkpoint.manifest
        if tokenizer not in (None, manifest.tokenizer):
            log.warning(f"Checkpoint {checkpoint.id} learned from {manifest.tokenizer!r} tokens.")
        with checkpoint.verifying():
            kit = Toolkit.create(
                manifest.lang, tokenizer or manifest.tokenizer, aligner or manifest.aligner
            )
            model = catalog().load("model", manifest.model)()
            predictor = model.load(checkpoint.path, kit, engine)
        if decoding:
            own: Options | None = getattr(predictor, "decoding", None)
            if own is None:
                raise GecpError(
                    f"The {manifest.model} model has no decoding settings. "
                    f"Leave out {', '.join(decoding)}."
                )
            predictor.decoding = validate(type(own), own.model_dump() | dict(decoding))
        corrector = cls(predictor, kit, manifest.threshold, manifest.caution)
        corrector._held = checkpoint
        if critic:
            kind, _, model = critic.partition(":")
            if not (model and kind in catalog().specs("critic")):
                kind, model = DEFAULT_CRITIC, critic
            corrector._critic = critic, catalog().load("critic", kind)(model, kit)
        return corrector

    @property
    def decoding(self) -> dict[str, Any]:
        """The model's decoding settings, such as its beam, and any critic."""
        own: Options | None = getattr(self._predictor, "decoding", None)
        settings = own.model_dump(exclude_none=True) if own else {}
        return settings | ({"critic": self._critic[0]} if self._critic else {})

    @property
    def faults(self) -> Counter[str]:
        """By cause, how often the model's output was unusable and the source was kept."""
        return +Counter[str](getattr(self._predictor, "faults", {}))

    def correct(
        self,
        texts: Iterable[str],
        *,
        tokenized: bool = False,
        threshold: float | None = None,
        protect: Iterable[str] = (),
        typed: bool = True,
    ) -> list[Correction]:
        """Correct each text. Every character outside an edit comes back unchanged.

        `tokenized` says that the texts are sentences split by spaces; the output then is too.
        The words and phrases in `protect` are never edited. Without `typed`, edits keep the
        model's own types, which spares a parser.
        """
        corrections = self._correct(self._split(texts, tokenized), threshold, protect, typed)
        self.warn_of_faults()
        return corrections

    def alternatives(
        self,
        texts: Iterable[str],
        count: int,
        *,
        tokenized: bool = False,
        protect: Iterable[str] = (),
    ) -> list[list[Alternative]]:
        """For each text, up to `count` different corrections, best first, with no threshold."""
        if not 1 <= count <= MAX_BEAM:
            raise GecpError(f"Ask for 1 to {MAX_BEAM} alternatives, not {count}.")
        passages, protection = self._split(texts, tokenized), self._protection(protect)
        ranked = self._offered("alternatives", "n-best lists")(sentences_of(passages), count)
        results = []
        for passage, own in by_passage(passages, ranked):
            place = self._placer(passage, protection, typed=True)
            parts = ([(score, place(tokens, e)) for score, e in found] for tokens, found in own)
            distinct: dict[str, Alternative] = {}
            for score, edits in best_joined(parts, count):
                text = apply(passage.text, edits)
                distinct.setdefault(text, Alternative(passage.text, text, tuple(edits), score))
            results.append(list(distinct.values()))
        self.warn_of_faults()
        return results

    def probabilities(
        self, texts: Iterable[str], *, tokenized: bool = False
    ) -> list[list[ScoredWord]]:
        """Each word of each text, with the probability of what the model decided for it."""
        return self._per_word(
            self._offered("probabilities", "word probabilities"), texts, tokenized
        )

    def detect(
        self, texts: Iterable[str], *, tokenized: bool = False, threshold: float | None = None
    ) -> list[list[ScoredWord]]:
        """The words of each text that the model's detector finds erroneous."""
        least = self._threshold(threshold)
        found = self._per_word(self._offered("detect", "detector"), texts, tokenized)
        return [[word for word in words if word.probability >= least] for words in found]

    def outputs(
        self, examples: Sequence[Example], threshold: float | None = None, until_wrong: bool = False
    ) -> list[str]:
        """The corrected source of each example. With `until_wrong`, one that is sure to miss its
        reference may be left as it is."""
        passages = [Passage.split(e.source, e.tokenized, self.toolkit) for e in examples]
        if until_wrong and self.offers("misses"):
            simple = {
                n: self.toolkit.words(e.references[0], e.tokenized)
                for n, e in enumerate(examples)
                if len(passages[n].sentences) == len(set(e.references)) == 1
            }
            sentences = sentences_of([passages[n] for n in simple])
            for n in compress(simple, self._predictor.misses(sentences, [*simple.values()])):
                passages[n] = replace(passages[n], sentences=[])
        return [result.corrected for result in self._correct(passages, threshold, (), False)]

    def forget(self) -> None:
        """Drop what the model remembers of earlier sentences."""
        if self.offers("forget"):
            self._predictor.forget()

    def offers(self, method: str) -> bool:
        """Whether the model has one of a predictor's optional methods."""
        return hasattr(self._predictor, method)

    def warn_of_faults(self) -> None:
        """Report the faults since the last report."""
        new, self._reported = self.faults - self._reported, self.faults
        warn_of(new)

    def _correct(
        self,
        passages: Sequence[Passage],
        threshold: float | None,
        protect: Iterable[str],
        typed: bool,
    ) -> list[Correction]:
        protection = self._protection(protect)
        sentences = sentences_of(passages)
        least = self._threshold(threshold)
        predicted = cautious(self._predictor.predict(sentences, least), least, self._caution)
        if self._critic:
            predicted = accepted(self._critic[1], sentences, predicted)
        corrections = []
        for passage, own in by_passage(passages, predicted):
            place = self._placer(passage, protection, typed)
            edits = tuple(edit for tokens, changes in own for edit in place(tokens, changes))
            corrections.append(Correction(passage.text, apply(passage.text, edits), edits))
        return corrections

    def _placer(
        self, passage: Passage, protection: Protection, typed: bool
    ) -> Callable[[Sequence[Token], Sequence[TokenEdit]], list[Edit]]:
        """A function that puts the edits of one sentence on the passage's text."""
        spans = cache(lambda: protection.spans(passage.text))

        def place(tokens: Sequence[Token], changes: Sequence[TokenEdit]) -> list[Edit]:
            allowed = spans().allow(tokens, changes) if changes else []
            if typed:
                allowed = self.toolkit.typed([token.text for token in tokens], allowed)
            kit = self.toolkit
            return kit.edit(passage.text, tokens, allowed, passage.tokenized) if allowed else []

        return place

    def _per_word(self, ask: Any, texts: Iterable[str], tokenized: bool) -> list[list[ScoredWord]]:
        passages = self._split(texts, tokenized)
        return [
            [
                ScoredWord(*token, p)
                for tokens, values in own
                for token, p in zip(tokens, values, strict=True)
            ]
            for _, own in by_passage(passages, ask(sentences_of(passages)))
        ]

    def _offered(self, method: str, what: str) -> Any:
        if not self.offers(method):
            raise GecpError(f"This checkpoint's model has no {what}. Choose another checkpoint.")
        return getattr(self._predictor, method)

    def _split(self, texts: Iterable[str], tokenized: bool) -> list[Passage]:
        return [Passage.split(text, tokenized, self.toolkit) for text in _listed(texts)]

    def _protection(self, protect: Iterable[str]) -> Protection:
        return Protection(self.toolkit.language, _listed(protect))

    def _threshold(self, given: float | None) -> float:
        threshold = self.threshold if given is None else given
        if not 0 <= threshold <= 1:
            raise GecpError(f"The threshold must be from 0 to 1, not {threshold}.")
        return threshold


def warn_of(faults: Counter[str]) -> None:
    if faults:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in faults.most_common())
        log.warning(f"Kept the source in place of unusable output: {causes}.")


def _listed(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise GecpError("Give a list of strings, not one string: correct([text]).")
    return texts
