"""ERRANT (Bryant et al. 2017), through its own package: an aligner, and types for any edits."""

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from itertools import compress
from typing import Any

from gecp import GecpError
from gecp.plugin import TokenEdit, apply_to_words, log
from gecp_en.libraries import hidden_module

MODEL = "en_core_web_sm"
MAX_VOCABULARY = 50_000  # spaCy keeps every word that it sees, so it is reloaded after N words.

Words = Sequence[str]


class ErrantAligner:
    def __init__(self, download: bool = True) -> None:
        self._source = os.environ.get("GECP_SPACY_MODEL"), download
        model = self._annotator().nlp.meta
        self.signature = f"errant({version('errant')},{model['name']}-{model['version']})"

    def align(self, source: Words, target: Words) -> list[TokenEdit]:
        return self.align_all([(source, target)])[0]

    def align_all(self, pairs: Sequence[tuple[Words, Words]]) -> list[list[TokenEdit]]:
        """Align a batch of pairs. Only the pairs that differ are parsed."""
        changed = [list(source) != list(target) for source, target in pairs]
        annotator = self._annotator()
        parsed = _parse(annotator, [side for pair in compress(pairs, changed) for side in pair])
        annotated = (annotator.annotate(next(parsed), next(parsed)) if c else () for c in changed)
        return [list(map(_to_edit, edits)) for edits in annotated]

    def classify(self, words: Words, edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Return the same edits with ERRANT's error types."""
        annotator = self._annotator()
        source, target = _parse(annotator, [words, apply_to_words(words, edits)])
        typed, shift = [], 0
        for edit in edits:
            span = [edit.start, edit.end, edit.start + shift, edit.start + shift + len(edit.words)]
            kind = annotator.import_edit(source, target, span, min=False).type
            typed.append(replace(edit, type=kind))
            shift = span[3] - edit.end
        return typed

    def _annotator(self) -> Any:
        if len(_load(*self._source).nlp.vocab) > MAX_VOCABULARY:
            _load.cache_clear()
        return _load(*self._source)


def _parse(annotator: Any, sentences: Sequence[Words]) -> Iterator[Any]:
    from spacy.tokens import Doc

    nlp = annotator.nlp
    yield from nlp.pipe((Doc(nlp.vocab, list(words)) for words in sentences), batch_size=128)


def _to_edit(edit: Any) -> TokenEdit:
    return TokenEdit(edit.o_start, edit.o_end, tuple(t.text for t in edit.c_toks), edit.type)


@cache
def local_errant(folder: str | None) -> ErrantAligner | None:
    """Return ERRANT if it works without a download. Otherwise log a notice, once per `folder`."""
    try:
        return ErrantAligner(download=False)
    except GecpError as error:
        log.info(f"Edits get coarse types, not ERRANT's. {error}")
        return None


@cache
def _load(folder: str | None, download: bool) -> Any:
    if find_spec("errant") is None:
        raise GecpError("ERRANT is not installed. Install gecp's `errant` extra.")
    try:
        if not (location := MODEL if find_spec(MODEL) else folder):
            from huggingface_hub import snapshot_download

            location = str(snapshot_download(f"spacy/{MODEL}", local_files_only=not download))
        with hidden_module("torch"), warnings.catch_warnings():  # spaCy imports torch if it can
            warnings.simplefilter("ignore")
            import errant
            import spacy

            return errant.load("en", spacy.load(location, exclude=["ner"]))
    except Exception as error:  # the hub's client and spaCy have many kinds of error
        cause = f" from {folder} ({error})" if folder else ""
        raise GecpError(
            f"ERRANT cannot load spaCy's {MODEL}{cause}. Run `python -m spacy download {MODEL}`, "
            "or set GECP_SPACY_MODEL to the folder with its config.cfg."
        ) from error
