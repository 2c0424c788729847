"""Turns a model's token edits into edits of the writer's text, and drops those that do harm."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from gecp.correction.guards import drop_harmful_edits
from gecp.correction.inputs import ModelInput
from gecp.correction.passages import Passage
from gecp.correction.type_limits import TypeLimits
from gecp.text.conventions import Convention, Style, restyle_edits
from gecp.text.edits import Edit, TokenEdit
from gecp.text.protection import Protection
from gecp.text.toolkit import Toolkit


class Placer:
    """Places the edits of one call of a corrector, and caches what it learns of the texts."""

    def __init__(
        self,
        toolkit: Toolkit,
        protect: Iterable[str],
        typed: bool,
        guarded: bool,
        limits: TypeLimits | None,
    ) -> None:
        self._toolkit, self._typed, self._guarded = toolkit, typed, guarded
        self._limits = limits
        self._spans = lru_cache(maxsize=1)(Protection(toolkit.language, protect).spans)
        self._styles: dict[tuple[int, str], Style | None] = {}

    def vet(self, sentence: ModelInput, changes: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Keep those of the model's edits of a sentence that change something and do no harm."""
        normalized = (self._normalized(sentence, e) for e in sentence.without_stop(changes))
        kept = list(filter(None, normalized))
        if kept and self._guarded:
            return drop_harmful_edits(sentence.words, kept, self._toolkit.language)
        return kept

    def place(
        self, passage: Passage, sentence: ModelInput, changes: Sequence[TokenEdit]
    ) -> list[Edit]:
        """Turn a sentence's vetted edits and its repairs into edits of the normalized text."""
        toolkit = self._toolkit
        if not (changes := sentence.with_repairs(changes)):
            return []
        changes = self._spans(passage.normal).allow_whole(sentence.tokens, changes)
        words = [token.text for token in sentence.tokens]
        if self._typed or self._limits:
            changes = toolkit.typed(words, changes)
        if self._limits:
            changes = self._limits.filter(words, changes)
        if not changes:
            return []
        return toolkit.edit(passage.normal, sentence.tokens, changes, passage.tokenized)

    def restyle(self, passage: Passage, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        """Convert all the placed edits of a passage to its writer's conventions."""
        if not edits:
            return ()
        styles = [
            self._style(c, passage.text) or self._style(c, passage.document) or c.default
            for c in self._toolkit.language.conventions
        ]
        return tuple(restyle_edits(passage.text, passage.normal, edits, styles))

    def _style(self, convention: Convention, text: str) -> Style | None:
        """Detect a text's style once, since all the passages of a document ask for the same one."""
        if (key := (id(convention), text)) not in self._styles:
            self._styles[key] = convention.style(text)
        return self._styles[key]

    def _normalized(self, sentence: ModelInput, edit: TokenEdit) -> TokenEdit | None:
        """Normalize an edit's words. Return None if the edit changes only a convention."""
        new = tuple(map(self._toolkit.normalize, edit.words))
        return replace(edit, words=new) if new != sentence.words[edit.start : edit.end] else None
