"""Fits a combiner's weights and its threshold on dev data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from gecp import GecpError
from gecp.plugin import Toolkit
from gecp_ensemble.candidates import Candidate, Words, edit_groups
from gecp_ensemble.combiners import Combiner, features

MIN_CANDIDATES = 50  # With fewer edits on dev, the weights would be noise.
PENALTY = 10.0  # The L2 penalty on the weights.
_BETA = 0.5

Vector = NDArray[np.float64]


class TooFewEditsError(GecpError):
    """The systems make too few edits on dev for a combiner to learn from."""


class DevSentence(NamedTuple):
    words: Words
    references: Sequence[Words]
    candidates: Sequence[Candidate]


def fit(systems: int, dev: Iterable[DevSentence], toolkit: Toolkit) -> tuple[Combiner, float]:
    """Learn which candidates are in a reference. Return the combiner and its best threshold."""
    rows: list[Mapping[str, float]] = []
    is_right: list[bool] = []
    gold = 0.0
    for words, references, candidates in dev:
        right = [edit_groups(words, reference, toolkit) for reference in references]
        rows += features(candidates)
        is_right += (any(c.edits in groups for groups in right) for c in candidates)
        gold += sum(map(len, right)) / len(right)
    if len(rows) < MIN_CANDIDATES or not any(is_right):
        raise TooFewEditsError(
            f"The systems make {len(rows):,} edits on the dev data, {sum(is_right):,} of them "
            "right, which is too few to learn from. Give more dev data, or leave it out for a vote."
        )
    columns = {name: n for n, name in enumerate(sorted({name for row in rows for name in row}))}
    cells = ((x, n, columns[name]) for n, row in enumerate(rows) for name, x in row.items())
    values, row_numbers, column_numbers = map(np.array, zip(*cells, strict=True))
    matrix, labels = csr_array((values, (row_numbers, column_numbers))), np.array(is_right, float)
    weights = _regress(matrix, labels)
    combiner = Combiner(systems=systems, weights=dict(zip(columns, weights.tolist(), strict=True)))
    return combiner, _best_threshold(expit(matrix @ weights), labels, gold)


def _regress(matrix: "csr_array[np.float64]", labels: Vector) -> Vector:
    """Return the weights of a penalized logistic regression."""

    def loss_and_gradient(weights: Vector) -> tuple[float, Vector]:
        logits = np.asarray(matrix @ weights)
        loss = np.logaddexp(0, logits).sum() - labels @ logits + PENALTY * weights @ weights / 2
        return loss, np.asarray((expit(logits) - labels) @ matrix) + PENALTY * weights

    return minimize(loss_and_gradient, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x


def _best_threshold(probabilities: Vector, labels: Vector, gold: float) -> float:
    """Return the threshold with the highest F0.5 over the candidates."""

    def f_score(threshold: float) -> float:
        kept = labels[probabilities >= threshold]
        return float((1 + _BETA**2) * kept.sum() / (len(kept) + _BETA**2 * gold))

    return max((n / 100 for n in range(99, 4, -1)), key=f_score)
