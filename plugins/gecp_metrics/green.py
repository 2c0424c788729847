"""GREEN (Koyama et al. 2024): the F2 score of the n-grams that are kept, deleted and inserted."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gecp import Example, Score
from gecp.plugin import Counts, Toolkit
from gecp.plugin.metrics import HypothesisTokenizer, tokenize_example
from gecp_metrics.gleu import ORDER, count_ngrams

BETA = 2

_Ngrams = Counter[tuple[str, ...]]
_Table = NDArray[np.int64]
"""The true positives, false positives and false negatives of each order."""


class Green:
    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._gold = [tokenize_example(example, toolkit) for example in gold]
        self._tokenizer = HypothesisTokenizer(gold, toolkit)

    def measure(self, hypotheses: Sequence[str]) -> list[_Table]:
        """Count each sentence against the reference that gives it the highest score."""
        statistics = []
        for example, words in zip(self._gold, self._tokenizer.split(hypotheses), strict=True):
            source, output = count_ngrams(example.source.split()), count_ngrams(words)
            references = (count_ngrams(reference.split()) for reference in example.references)
            tables = (np.array([*map(_counts, source, output, each)]) for each in references)
            statistics.append(max(tables, key=_f_score))
        return statistics

    def aggregate(self, statistics: Sequence[_Table]) -> Score:
        signature = f"green|order:{ORDER}|beta:{BETA}|{self._tokenizer.signature}"
        return Score("green", _f_score(np.sum(statistics, 0)), None, signature)


def _counts(source: _Ngrams, output: _Ngrams, reference: _Ngrams) -> Counts:
    """An n-gram is right if the output and the reference both keep, delete or insert it."""
    made, wanted = ((source - text, text - source) for text in (output, reference))
    agreed = sum((ours & theirs).total() for ours, theirs in zip(made, wanted, strict=True))
    kept = (source & output & reference).total()
    fp, fn = (sum(map(Counter.total, changes)) - agreed for changes in (made, wanted))
    return Counts(kept + agreed, fp, fn)


def _f_score(table: _Table) -> float:
    """Precision and recall are each the geometric mean over the orders."""
    rates = [(counts.precision, counts.recall) for counts in map(Counts._make, table.tolist())]
    p, r = np.prod(rates, 0) ** (1 / ORDER)
    return float((1 + BETA**2) * p * r / (BETA**2 * p + r)) if p + r else 0.0
