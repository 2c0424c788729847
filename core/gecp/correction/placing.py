"""Turns a model's token edits into edits of the writer's text, and drops those that do harm."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from gecp.correction.guards import drop_harmful_edits
from gecp.correction.inputs import ModelInput
from gecp.correction.passages import Passage
from gecp.text.conventions import Convention, Style, restyle_edits
from gecp.text.edits import Edit, TokenEdit
from gecp.text.protection import Protection
from gecp.text.toolkit import Toolkit


class Placer:
    """It serves one call of a corrector."""

    def __init__(
        self, toolkit: Toolkit, protect: Iterable[str], typed: bool, guarded: bool
    ) -> None:
        self._kit, self._typed, self._guarded = toolkit, typed, guarded
        self._spans = lru_cache(maxsize=1)(Protection(toolkit.language, protect).spans)
        self._styles: dict[tuple[int, str], Style | None] = {}

    def vet(self, own: ModelInput, changes: Sequence[TokenEdit]) -> list[TokenEdit]:
        """The model's edits of one sentence that are real changes, and harmless ones."""
        kept = [*filter(None, (self._normalized(own, e) for e in own.without_stop(changes)))]
        return (
            drop_harmful_edits(own.words, kept, self._kit.language)
            if kept and self._guarded
            else kept
        )

    def place(self, passage: Passage, own: ModelInput, changes: Sequence[TokenEdit]) -> list[Edit]:
        """The vetted edits and the repairs of a sentence, as edits of the normalised text."""
        kit = self._kit
        if not (changes := own.with_repairs(changes)):
            return []
        changes = self._spans(passage.normal).allow_whole(own.tokens, changes)
        if self._typed:
            changes = kit.typed([token.text for token in own.tokens], changes)
        return kit.edit(passage.normal, own.tokens, changes, passage.tokenized) if changes else []

    def restyle(self, passage: Passage, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        """All the placed edits of a passage, in its writer's conventions."""
        if not edits:
            return ()
        styles = [
            self._style(own, passage.text) or self._style(own, passage.document) or own.default
            for own in self._kit.language.conventions
        ]
        return tuple(restyle_edits(passage.text, passage.normal, edits, styles))

    def _style(self, convention: Convention, text: str) -> Style | None:
        """A document is looked at once, however many passages it has."""
        if (key := (id(convention), text)) not in self._styles:
            self._styles[key] = convention.style(text)
        return self._styles[key]

    def _normalized(self, own: ModelInput, edit: TokenEdit) -> TokenEdit | None:
        """An edit that changes only a convention is none."""
        new = tuple(map(self._kit.normalize, edit.words))
        return replace(edit, words=new) if new != own.words[edit.start : edit.end] else None
