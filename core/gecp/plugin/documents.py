"""Helpers for plugins that correct documents in steps, as a server does."""

from gecp.correction.documents.api import MAX_MARKUP, DocumentKind, document_views, restore_edits
from gecp.correction.documents.views import Piece, View
from gecp.correction.jobs import CorrectionJob

__all__ = [
    "MAX_MARKUP",
    "CorrectionJob",
    "DocumentKind",
    "Piece",
    "View",
    "document_views",
    "restore_edits",
]
