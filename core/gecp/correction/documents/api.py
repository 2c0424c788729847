"""Corrects documents. No edit touches markup or a line end, so every line stays a line."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from gecp.correction.corrector import Corrector
from gecp.correction.documents.views import View
from gecp.correction.documents.wrapping import paragraph_views
from gecp.system.console import log
from gecp.system.errors import GecpError, unknown_name_error
from gecp.text.edits import Correction, Edit, apply

DocumentKind = Literal["auto", "lines", "paragraphs", "markdown", "html", "latex"]
"""`auto` is plain text, whose line ends are joined where they look like wrapping."""

MAX_MARKUP: dict[DocumentKind, int] = {
    "markdown": 10_000_000,
    "html": 10_000_000,
    "latex": 1_000_000,
}
"""The kinds that are read whole, each with its limit in characters."""


def correct_document(
    corrector: Corrector,
    text: str,
    kind: DocumentKind = "auto",
    *,
    threshold: float | None = None,
    protect: Iterable[str] = (),
    typed: bool = True,
) -> Correction:
    """The edits' offsets count code points of the whole text."""
    views = document_views(text, kind, corrector.toolkit.language.spaced)
    texts = [view.text for view in views]
    prose = ["\n".join(texts)] * len(texts)
    found = corrector.correct(
        texts, threshold=threshold, protect=protect, typed=typed, documents=prose
    )
    edits, lost = restore_edits(views, [own.edits for own in found])
    if lost:
        log.warning(f"Left out {lost:,} edit(s) that would have changed markup or emptied a line.")
    return Correction(text, apply(text, edits), tuple(edits))


def document_views(text: str, kind: DocumentKind, spaced: bool) -> list[View]:
    """Each parser is imported only when a document needs it."""
    if kind not in get_args(DocumentKind):
        raise unknown_name_error("kind of document", kind, get_args(DocumentKind))
    require_within_limit(len(text), kind)
    if kind == "markdown":
        from gecp.correction.documents.markdown import markdown_views

        return list(markdown_views(text, spaced))
    if kind == "html":
        from gecp.correction.documents.html import html_views

        return html_views(text, spaced)
    if kind == "latex":
        from gecp.correction.documents.latex import latex_views

        return latex_views(text, spaced)
    return list(paragraph_views(text, kind, spaced))


def require_within_limit(characters: int, kind: DocumentKind) -> None:
    if characters > MAX_MARKUP.get(kind, characters):
        raise GecpError(
            f"The document has {characters:,} characters, and the limit for {kind} is "
            f"{MAX_MARKUP[kind]:,}. Split it."
        )


def restore_edits(views: Sequence[View], found: Sequence[Sequence[Edit]]) -> tuple[list[Edit], int]:
    """The edits of the views as edits of the document, and how many have no place in it."""
    edits: list[Edit] = []
    lost = 0
    for view, own in zip(views, found, strict=True):
        places = [view.restore(edit) for edit in own]
        unplaced = [edit for edit, placed in zip(own, places, strict=True) if placed is None]
        end = 0
        for edit, placed in zip(own, places, strict=True):
            is_orphan = any(_are_one_move(view.text, edit, other) for other in unplaced)
            if placed is None or (placed and (is_orphan or placed[0].start < end)):
                lost += 1
            elif placed:
                edits += placed
                end = placed[-1].end
    return sorted(edits, key=lambda edit: (edit.start, edit.end)), lost


def _are_one_move(text: str, one: Edit, other: Edit) -> bool:
    """Whether either edit writes what the other removes."""
    return any(
        first.replacement.strip().lower() == text[second.start : second.end].strip().lower() != ""
        for first, second in ((one, other), (other, one))
    )
