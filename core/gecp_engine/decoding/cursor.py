"""Where a copying decoder stands in its draft, by a running edit distance."""

from collections.abc import Sequence

import numpy as np

from gecp_engine.sessions import Array

# Skipping two subwords to a match is likelier than a replacement, and that than an insertion.
DELETE, REPLACE, INSERT = 0.4, 0.9, 1.0
REACH = 4  # Each distance from the cursor up to this has a score of its own.
KEY_WIDTH = 64
NEVER = 1e4


class Cursors:
    def __init__(self, drafts: Sequence[Sequence[int]]) -> None:
        lengths = np.array([len(draft) for draft in drafts])
        self._mask = np.arange(lengths.max()) < lengths[:, None]
        self._ids = np.zeros(self._mask.shape, np.int64)
        self._ids[self._mask] = np.concatenate(drafts)
        self._skips = np.float32(DELETE) * np.arange(lengths.max(), dtype=np.float32)
        self._costs = np.where(self._mask, self._skips, np.float32(NEVER))[:, None]
        """By row, by subword of the latest read, and by place in the draft."""

    def read(self, feeds: dict[str, Array], is_first: bool) -> dict[str, Array]:
        """The copier's feeds for a packed batch. The decoder's first token costs nothing."""
        steps = [self._costs[:, 0]]
        for index, tokens in enumerate(feeds["ids"][feeds["spread"][:, 0]].T):
            steps.append(steps[-1] if is_first and not index else self._next(steps[-1], tokens))
        self._costs = np.stack(steps[1:], 1)
        rows = feeds["row"][:, 0]
        costs, columns = self._costs[rows, feeds["column"][:, 0]], self._ids[rows]
        cursor = costs.argmin(1)[:, None]
        before = np.maximum(cursor - 1, 0)
        is_copy = np.take_along_axis(columns, before, 1) == feeds["ids"][:, None]
        return {
            "cursor": cursor,
            "before": before,
            "strayed": ((cursor > 0) & ~is_copy).astype(np.float32),
            "distance": np.arange(costs.shape[1]) - cursor,
            "excess": costs - costs.min(1, keepdims=True),
            "columns": columns,
        }

    def keep(self, rows: Array, accepted: Array) -> None:
        self._costs = self._costs[rows, accepted - 1][:, None]
        self._ids, self._mask = self._ids[rows], self._mask[rows]

    def _next(self, costs: Array, tokens: Array) -> Array:
        along = costs[:, :-1] + np.float32(REPLACE) * (self._ids[:, :-1] != tokens[:, None])
        costs = costs + np.float32(INSERT)
        costs[:, 1:] = np.minimum(costs[:, 1:], along)
        least = np.minimum.accumulate(costs - self._skips, 1) + self._skips
        return np.where(self._mask, least, np.float32(NEVER))
