"""Corrects text with any model: splits it, asks for edits, and puts them on the untouched text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, repeat
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.corpora.corpus import Example
from gecp.correction.filtering import filter_by_caution, filter_by_critic
from gecp.correction.inputs import RULE_CONFIDENCE
from gecp.correction.nbest import MAX_BEAM, combine_nbest
from gecp.correction.passages import Passage, by_passage, sentences_of
from gecp.correction.placing import Placer
from gecp.correction.protocols import Critic, Predictor
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.options import Options, validate_options
from gecp.text.edits import Alternative, Correction, ScoredWord, apply
from gecp.text.toolkit import Toolkit

DEFAULT_CRITIC = "lm"


class Corrector:
    def __init__(
        self,
        predictor: Predictor,
        toolkit: Toolkit,
        threshold: float = 0.5,
        caution: float = 1,
        reverse: bool = False,
    ) -> None:
        """A `reverse` model is there to make errors, so nothing guards against them."""
        self.toolkit = toolkit
        self.threshold = threshold
        self._caution = caution
        self._reverse = reverse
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
            predictor.decoding = validate_options(type(own), own.model_dump() | dict(decoding))
        corrector = cls(predictor, kit, manifest.threshold, manifest.caution, manifest.reverse)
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
        documents: Iterable[str] | None = None,
    ) -> list[Correction]:
        """Correct each text. Every character outside an edit comes back unchanged.

        `tokenized` says that the texts are sentences split by spaces; the output then is too.
        The words and phrases in `protect` are never edited. Without `typed`, edits keep the
        model's own types, which spares a parser. Edits follow the conventions of their text, such
        as its apostrophes, or else those of the text's entry in `documents`.
        """
        passages = self._split(texts, tokenized, self._repairs_at(threshold), documents)
        corrections = self._correct(passages, threshold, protect, typed)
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
        passages, placer = self._split(texts, tokenized, self._repairs_at(0)), self._placer(protect)
        ranked = self._offered("alternatives", "n-best lists")(sentences_of(passages), count)
        results = []
        for passage, own in by_passage(passages, ranked):
            parts = (
                [
                    (score, placer.place(passage, sentence, placer.vet(sentence, edits)))
                    for score, edits in found
                ]
                for sentence, found in own
            )
            distinct: dict[str, Alternative] = {}
            for score, placed in combine_nbest(parts, count):
                edits = placer.restyle(passage, placed)
                text = apply(passage.text, edits)
                distinct.setdefault(text, Alternative(passage.text, text, edits, score))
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
        kit, repairing = self.toolkit, self._repairs_at(threshold)
        passages = [Passage.split(e.source, e.tokenized, kit, repairing) for e in examples]
        if until_wrong and self.offers("misses"):
            simple = {
                n: kit.words(kit.normalize(e.references[0]), e.tokenized)
                for n, e in enumerate(examples)
                if len(passages[n].sentences) == len(set(e.references)) == 1
                and [*passages[n].sentences[0].sentence.words] == kit.words(e.source, e.tokenized)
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
        warn_of_faults(new)

    def _correct(
        self,
        passages: Sequence[Passage],
        threshold: float | None,
        protect: Iterable[str],
        typed: bool,
    ) -> list[Correction]:
        placer, least = self._placer(protect, typed), self._threshold(threshold)
        sentences = sentences_of(passages)
        inputs = (own for passage in passages for own in passage.sentences)
        answers = zip(inputs, self._predictor.predict(sentences, least), strict=True)
        predicted = [placer.vet(own, edits) for own, edits in answers]
        predicted = filter_by_caution(predicted, least, self._caution)
        if self._critic:
            predicted = filter_by_critic(self._critic[1], sentences, predicted)
        corrections = []
        for passage, own in by_passage(passages, predicted):
            placed = [edit for pair in own for edit in placer.place(passage, *pair)]
            edits = placer.restyle(passage, placed)
            corrections.append(Correction(passage.text, apply(passage.text, edits), edits))
        return corrections

    def _per_word(self, ask: Any, texts: Iterable[str], tokenized: bool) -> list[list[ScoredWord]]:
        passages = self._split(texts, tokenized, repairing=False)
        return [
            [
                ScoredWord(passage.text[start:end], start, end, p)
                for sentence, values in own
                for (_, start, end), p in zip(sentence.tokens, values, strict=False)  # not a stop
            ]
            for passage, own in by_passage(passages, ask(sentences_of(passages)))
        ]

    def _offered(self, method: str, what: str) -> Any:
        if not self.offers(method):
            raise GecpError(f"This checkpoint's model has no {what}. Choose another checkpoint.")
        return getattr(self._predictor, method)

    def _split(
        self,
        texts: Iterable[str],
        tokenized: bool,
        repairing: bool,
        documents: Iterable[str] | None = None,
    ) -> list[Passage]:
        wholes = repeat("") if documents is None else _listed(documents)
        return [
            Passage.split(text, tokenized, self.toolkit, repairing, document)
            for text, document in zip(_listed(texts), wholes, strict=documents is not None)
        ]

    def _placer(self, protect: Iterable[str], typed: bool = True) -> Placer:
        return Placer(self.toolkit, _listed(protect), typed, guarded=not self._reverse)

    def _repairs_at(self, threshold: float | None) -> bool:
        return not self._reverse and self._threshold(threshold) <= RULE_CONFIDENCE

    def _threshold(self, given: float | None) -> float:
        threshold = self.threshold if given is None else given
        if not 0 <= threshold <= 1:
            raise GecpError(f"The threshold must be from 0 to 1, not {threshold}.")
        return threshold


def warn_of_faults(faults: Counter[str]) -> None:
    if faults:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in faults.most_common())
        log.warning(f"Kept the source in place of unusable output: {causes}.")


def _listed(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise GecpError("Give a list of strings, not one string: correct([text]).")
    return texts
