"""Corrects text with any model: splits it, asks for edits, and puts them on the untouched text."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from gecp.catalog import catalog
from gecp.checkpoint import Checkpoint
from gecp.console import log
from gecp.corpus import Example
from gecp.edits import Correction, Edit, Sentence, Token, apply
from gecp.errors import GecpError
from gecp.protection import Protection
from gecp.protocols import Predictor
from gecp.toolkit import Toolkit

MAX_TEXT = 1_000_000  # characters in one text
_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")


class Corrector:
    def __init__(self, predictor: Predictor, toolkit: Toolkit, threshold: float = 0.5) -> None:
        self.toolkit = toolkit
        self.threshold = threshold
        self._predictor = predictor

    @classmethod
    def open(
        cls,
        checkpoint: Checkpoint,
        engine: str = "auto",
        tokenizer: str | None = None,
        aligner: str | None = None,
    ) -> "Corrector":
        """Load a checkpoint, after checking each of its files."""
        checkpoint.verify()
        manifest = checkpoint.manifest
        if tokenizer not in (None, manifest.tokenizer):
            log.warning(f"Checkpoint {checkpoint.id} learned from {manifest.tokenizer!r} tokens.")
        kit = Toolkit.create(
            manifest.lang, tokenizer or manifest.tokenizer, aligner or manifest.aligner
        )
        model = catalog().load("model", manifest.model)()
        return cls(model.load(checkpoint.path, kit, engine), kit, manifest.threshold)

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
        if isinstance(texts, str) or isinstance(protect, str):
            raise GecpError("Give a list of strings, not one string: correct([text]).")
        return self._correct([(text, tokenized) for text in texts], threshold, protect, typed)

    def outputs(self, examples: Iterable[Example], threshold: float | None = None) -> list[str]:
        """The corrected source of each example."""
        texts = [(example.source, example.tokenized) for example in examples]
        return [correction.corrected for correction in self._correct(texts, threshold, (), False)]

    def _correct(
        self,
        texts: Sequence[tuple[str, bool]],
        threshold: float | None,
        protect: Iterable[str],
        typed: bool,
    ) -> list[Correction]:
        threshold = self.threshold if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise GecpError(f"The threshold must be from 0 to 1, not {threshold}.")
        protection = Protection(self.toolkit.language, protect)
        split = [self._sentences(text, tokenized) for text, tokenized in texts]
        sentences = [
            Sentence(text[tokens[0].start : tokens[-1].end], tuple(t.text for t in tokens))
            for (text, _), parts in zip(texts, split, strict=True)
            for tokens in parts
        ]
        predicted = iter(self._predictor.predict(sentences, threshold))
        corrections = []
        for (text, tokenized), parts in zip(texts, split, strict=True):
            proposed = [next(predicted) for _ in parts]
            spans = protection.spans(text) if any(proposed) else None
            edits: list[Edit] = []
            for tokens, changes in zip(parts, proposed, strict=True):
                allowed = spans.allow(tokens, changes) if spans else []
                if typed:
                    allowed = self.toolkit.typed([token.text for token in tokens], allowed)
                edits += self.toolkit.edit(text, tokens, allowed, tokenized) if allowed else []
            corrections.append(Correction(text, apply(text, edits), tuple(edits)))
        return corrections

    def _sentences(self, text: str, tokenized: bool) -> list[list[Token]]:
        """The tokens of each sentence, with offsets into the whole text."""
        if len(text) > MAX_TEXT:
            raise GecpError(
                f"A text has {len(text):,} characters, and the limit is {MAX_TEXT:,}. "
                "Split it into paragraphs."
            )
        language = self.toolkit.language
        tokens = self.toolkit.tokens(text, tokenized)
        ends = []
        for line in _LINE.finditer(text):
            if not (tokenized and language.spaced):
                ends += [line.start() + end for end in language.sentence_ends(line[0])]
            ends.append(line.end())
        cuts = [bisect_left(tokens, end, key=lambda token: token.start) for end in ends]
        return [tokens[start:end] for start, end in pairwise([0, *cuts]) if start < end]
