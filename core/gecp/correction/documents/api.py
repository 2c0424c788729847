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
"""How to read a document. `auto` is plain text whose wrapped lines are joined."""

MAX_MARKUP: dict[DocumentKind, int] = {
    "markdown": 10_000_000,
    "html": 10_000_000,
    "latex": 1_000_000,
}
"""The size limit, in characters, of each kind of document that must be parsed whole."""


def correct_document(
    corrector: Corrector,
    text: str,
    kind: DocumentKind = "auto",
    *,
    threshold: float | None = None,
    protect: Iterable[str] = (),
    typed: bool = True,
) -> Correction:
    """Correct the prose of a document, and leave its markup and its line ends unchanged.

    An edit that would change markup or empty a line is left out, with a warning.

    Args:
        corrector: The corrector, from `gecp.load`.
        text: The whole document.
        kind: `"markdown"`, `"html"` or `"latex"`, or a kind of plain text. With `"lines"` a
            sentence ends at every line end, with `"paragraphs"` it may run over line ends, and with
            `"auto"` lines are joined where they look wrapped.
        threshold: The lowest confidence at which an edit is applied. The default is the
            corrector's.
        protect: Words and phrases that must never be edited.
        typed: Whether the language's aligner gives each edit an error type.

    Returns:
        The correction. The offsets of its edits count code points of the whole document.

    Raises:
        GecpError: The kind is unknown, the markup cannot be parsed, or the document is too long.

    Example:
        ```python
        text = Path("notes.md").read_text("utf-8")
        result = gecp.correct_document(gecp.load("best", "en"), text, "markdown")
        Path("notes.md").write_text(result.corrected, "utf-8")
        ```
    """
    views = document_views(text, kind, corrector.toolkit.language.spaced)
    texts = [view.text for view in views]
    prose = ["\n".join(texts)] * len(texts)
    results = corrector.correct(
        texts, threshold=threshold, protect=protect, typed=typed, documents=prose
    )
    edits, dropped = restore_edits(views, [result.edits for result in results])
    if dropped:
        log.warning(f"Left out {dropped:,} edit(s) that would change markup or empty a line.")
    return Correction(text, apply(text, edits), tuple(edits))


def document_views(text: str, kind: DocumentKind, spaced: bool) -> list[View]:
    """Extract the prose of a document. A parser is imported only when a document needs it.

    Args:
        text: The whole document.
        kind: How to read the document, as in `gecp.correct_document`.
        spaced: Whether the language separates its words by spaces.

    Returns:
        One view for each block of prose. Correct each view's `text`, then call `restore_edits`.

    Raises:
        GecpError: The kind is unknown, the markup cannot be parsed, or the document is too long.

    Example:
        >>> [view.text for view in document_views("He *go* home.", "markdown", True)]
        ['He go home.']
    """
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


def restore_edits(views: Sequence[View], edits: Sequence[Sequence[Edit]]) -> tuple[list[Edit], int]:
    """Turn the edits of views into edits of their document.

    Args:
        views: The views, from `document_views`.
        edits: For each view, the edits of its text.

    Returns:
        The document's edits in order, and the number of edits that were dropped because they would
        have changed markup or emptied a line.

    Example:
        ```python
        views = document_views(text, "markdown", spaced=True)
        corrections = corrector.correct([view.text for view in views])
        edits, dropped = restore_edits(views, [correction.edits for correction in corrections])
        ```
    """
    restored: list[Edit] = []
    dropped = 0
    for view, proposed in zip(views, edits, strict=True):
        places = [view.restore(edit) for edit in proposed]
        unplaced = [edit for edit, placed in zip(proposed, places, strict=True) if placed is None]
        end = 0
        for edit, placed in zip(proposed, places, strict=True):
            is_orphan = any(_are_one_move(view.text, edit, other) for other in unplaced)
            if placed is None or (placed and (is_orphan or placed[0].start < end)):
                dropped += 1
            elif placed:
                restored += placed
                end = placed[-1].end
    return sorted(restored, key=lambda edit: (edit.start, edit.end)), dropped


def _are_one_move(text: str, one: Edit, other: Edit) -> bool:
    """Tell whether either edit writes what the other removes."""
    return any(
        first.replacement.strip().lower() == text[second.start : second.end].strip().lower() != ""
        for first, second in ((one, other), (other, one))
    )
