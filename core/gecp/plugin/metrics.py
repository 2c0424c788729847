"""Helpers for metrics: gold edits, tokenization that matches the gold, and bootstrap tests."""

from gecp.corpora.corpus import GoldEdit
from gecp.corpora.formats.hypotheses import read_output
from gecp.corpora.formats.records import looks_tokenized
from gecp.corpora.gold import (
    HypothesisTokenizer,
    add_gold_edits,
    has_annotator_edits,
    tokenize_example,
)
from gecp.evaluation.analysis import RESAMPLES, bootstrap_test

__all__ = [
    "RESAMPLES",
    "GoldEdit",
    "HypothesisTokenizer",
    "add_gold_edits",
    "bootstrap_test",
    "has_annotator_edits",
    "looks_tokenized",
    "read_output",
    "tokenize_example",
]
