"""GLEU (Napoles et al. 2015), in the form that scores JFLEG."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gecp import Example, Score
from gecp.plugin import Toolkit
from gecp.plugin.metrics import HypothesisTokenizer, tokenize_example

ORDER = 4
ROUNDS = 500


class Gleu:
    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._gold = [tokenize_example(example, toolkit) for example in gold]
        self._tokenizer = HypothesisTokenizer(gold, toolkit)

    def measure(self, hypotheses: Sequence[str]) -> list[NDArray[np.int64]]:
        """Return, for each sentence, one row of statistics per reference."""
        statistics = []
        for example, words in zip(self._gold, self._tokenizer.split(hypotheses), strict=True):
            source, output = count_ngrams(example.source.split()), count_ngrams(words)
            references = [count_ngrams(reference.split()) for reference in example.references]
            statistics.append(np.array([_row(source, output, each) for each in references]))
        return statistics

    def aggregate(self, statistics: Sequence[NDArray[np.int64]]) -> Score:
        """Average over rounds, each of which samples one reference for every sentence."""
        sizes = np.array([len(rows) for rows in statistics])
        rows, firsts = np.concatenate(statistics).astype(float), sizes.cumsum() - sizes
        drawn = (_draws(len(sizes)) * sizes).astype(np.int32)
        ranks = range(sizes.max())
        totals = sum((drawn == r) @ rows[firsts + np.minimum(r, sizes - 1)] for r in ranks)
        value = float(np.mean(_gleu(np.asarray(totals))))
        signature = f"gleu|order:{ORDER}|rounds:{ROUNDS}|{self._tokenizer.signature}"
        return Score("gleu", value, None, signature)


def count_ngrams(words: Sequence[str]) -> list[Counter[tuple[str, ...]]]:
    return [Counter(zip(*(words[i:] for i in range(n + 1)), strict=False)) for n in range(ORDER)]


def _row(*texts: list[Counter[tuple[str, ...]]]) -> list[int]:
    """Return the lengths of output and reference, then each order's overlap and n-gram count."""
    row = [texts[1][0].total(), texts[2][0].total()]
    for source, output, reference in zip(*texts, strict=True):
        # An n-gram that the reference changed counts against an output that kept it.
        overlap = sum(
            min(count, reference[gram]) if gram in reference else -min(count, source.get(gram, 0))
            for gram, count in output.items()
        )
        row += [max(overlap, 0), output.total()]
    return row


@lru_cache(maxsize=1)
def _draws(sentences: int) -> NDArray[np.float64]:
    """Draw the official script's numbers. Seeded with a list, NumPy matches Python's `random`."""
    return np.stack([np.random.RandomState([101 * n]).random(sentences) for n in range(ROUNDS)])


def _gleu(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    safe = np.maximum(totals, 1)
    precision = np.log(safe[:, 2::2] / safe[:, 3::2]).mean(axis=1)
    brevity = np.minimum(0, 1 - safe[:, 1] / safe[:, 0])
    return np.where(totals.all(axis=1), np.exp(brevity + precision), 0.0)
