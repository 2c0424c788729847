"""Helpers for tokenizers, aligners, language packs, and models that post-process their edits."""

from gecp.correction.guards import changes_negation
from gecp.text.alignment import MIN_SIMILARITY, is_reordering
from gecp.text.conventions import Style
from gecp.text.linking import linked_groups, sort_edits, tie_confidences
from gecp.text.tokenizers import EMAIL, SYMBOL, URL

__all__ = [
    "EMAIL",
    "MIN_SIMILARITY",
    "SYMBOL",
    "URL",
    "Style",
    "changes_negation",
    "is_reordering",
    "linked_groups",
    "sort_edits",
    "tie_confidences",
]
