"""Helpers for tokenizers, aligners, and models that post-process their edits."""

from gecp.correction.guards import changes_negation
from gecp.text.linking import linked_groups, sort_edits, tie_confidences
from gecp.text.protocols import BatchAligner, MultiAligner, SignedAligner
from gecp.text.tokenizers import EMAIL, SYMBOL, URL

__all__ = [
    "EMAIL",
    "SYMBOL",
    "URL",
    "BatchAligner",
    "MultiAligner",
    "SignedAligner",
    "changes_negation",
    "linked_groups",
    "sort_edits",
    "tie_confidences",
]
