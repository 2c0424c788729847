"""Corrects documents. No edit touches markup or a line end, so every line stays a line."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from gecp.console import log
from gecp.corrector import Corrector
from gecp.documents.views import View
from gecp.documents.wrapping import paragraph_views
from gecp.edits import Correction, Edit, apply
from gecp.errors import unknown

Kind = Literal["auto", "lines", "paragraphs", "markdown"]
"""`auto` is plain text, whose line ends are joined where they look like wrapping."""


def correct_document(
    corrector: Corrector,
    text: str,
    kind: Kind = "auto",
    *,
    threshold: float | None = None,
    protect: Iterable[str] = (),
    typed: bool = True,
) -> Correction:
    """The edits' offsets count code points of the whole text."""
    views = views_of(text, kind, corrector.toolkit.language.spaced)
    found = corrector.correct(
        [view.text for view in views], threshold=threshold, protect=protect, typed=typed
    )
    edits, lost = restored(views, [own.edits for own in found])
    if lost:
        log.warning(f"Left out {lost:,} edit(s) that would have changed markup or emptied a line.")
    return Correction(text, apply(text, edits), tuple(edits))


def views_of(text: str, kind: Kind, spaced: bool) -> list[View]:
    if kind not in get_args(Kind):
        raise unknown("kind of document", kind, get_args(Kind))
    if kind == "markdown":
        from gecp.documents.markdown import markdown_views

        return list(markdown_views(text, spaced))
    return list(paragraph_views(text, kind, spaced))


def restored(views: Sequence[View], found: Sequence[Sequence[Edit]]) -> tuple[list[Edit], int]:
    """The edits of the views as edits of the document, and how many have no place in it."""
    edits: list[Edit] = []
    lost = 0
    for view, own in zip(views, found, strict=True):
        for edit in own:
            placed = view.restore(edit)
            if placed is None or (placed and edits and placed[0].start < edits[-1].end):
                lost += 1
            else:
                edits += placed
    return edits, lost
