"""Tracks where a copying decoder stands in its draft, with a running edit distance."""

from collections.abc import Sequence

import numpy as np

from gecp_engine.sessions import Array

# With these costs, two skips to a match beat a replacement, which beats an insertion.
DELETE, REPLACE, INSERT = 0.4, 0.9, 1.0
REACH = 4  # Each distance from the cursor up to this has a score of its own.
KEY_WIDTH = 64
NEVER = 1e4


class Cursors:
    """The edit distances between each row's output and every prefix of its draft.

    The cursor is the place in the draft with the least distance. Both engines use this class.
    """

    def __init__(self, drafts: Sequence[Sequence[int]]) -> None:
        lengths = np.array([len(draft) for draft in drafts])
        self._mask = np.arange(lengths.max()) < lengths[:, None]
        self._ids = np.zeros(self._mask.shape, np.int64)
        self._ids[self._mask] = np.concatenate(drafts)
        self._skips = np.float32(DELETE) * np.arange(lengths.max(), dtype=np.float32)
        self._costs = np.where(self._mask, self._skips, np.float32(NEVER))[:, None]
        self._is_first = True

    def advance(self, tokens: Array) -> Array:
        """Read a rectangle of tokens, and return the costs by row, token and place in the draft.

        The decoder's very first token is no part of the output, so it costs nothing.
        """
        steps = [self._costs[:, -1]]
        for column in tokens.T:
            steps.append(steps[-1] if self._is_first else self._next(steps[-1], column))
            self._is_first = False
        self._costs = np.stack(steps[1:], 1)
        return self._costs

    def graph_feeds(self, feeds: dict[str, Array]) -> dict[str, Array]:
        """Read a packed batch, and return the feeds of the copier's graph."""
        rows, costs = feeds["row"][:, 0], self.advance(feeds["ids"][feeds["spread"][:, 0]])
        costs, columns = costs[rows, feeds["column"][:, 0]], self._ids[rows]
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

    def select(self, rows: Array) -> None:
        """Keep only these rows."""
        self._costs, self._ids, self._mask = self._costs[rows], self._ids[rows], self._mask[rows]

    def rewind(self, index: Array | int) -> None:
        """Go back to the token at `index` of the latest read, in all rows or row by row."""
        self._costs = self._costs[np.arange(len(self._costs)), index][:, None]

    def _next(self, costs: Array, tokens: Array) -> Array:
        diagonal = costs[:, :-1] + np.float32(REPLACE) * (self._ids[:, :-1] != tokens[:, None])
        costs = costs + np.float32(INSERT)
        costs[:, 1:] = np.minimum(costs[:, 1:], diagonal)
        least = np.minimum.accumulate(costs - self._skips, 1) + self._skips
        return np.where(self._mask, least, np.float32(NEVER))
