"""Helpers for metrics: gold edits, tokenization as the gold has it, and bootstrap tests."""

from gecp.corpora.corpus import UNCORRECTED, GoldEdit
from gecp.corpora.formats.records import NO_ERROR
from gecp.corpora.gold import (
    HypothesisTokenizer,
    add_gold_edits,
    has_annotator_edits,
    to_gold_edits,
    tokenize_example,
)
from gecp.evaluation.analysis import RESAMPLES, bootstrap_test

__all__ = [
    "NO_ERROR",
    "RESAMPLES",
    "UNCORRECTED",
    "GoldEdit",
    "HypothesisTokenizer",
    "add_gold_edits",
    "bootstrap_test",
    "has_annotator_edits",
    "to_gold_edits",
    "tokenize_example",
]
