"""All the cheapest Damerau-Levenshtein alignments of two sentences."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix

MAX_GAP = 10  # with lengths further apart than this, only the first alignment is taken
_SLACK = 2  # diagonals beyond those that a cheapest path can reach, for transpositions to look at

Node = tuple[int, int]


class Segment(NamedTuple):
    """Aligns the source from `start` to `end` with the target from `left` to `right`."""

    kind: str
    """`=` unchanged, or the edit's type: M missing, R redundant, S substituted, W word order."""
    start: int
    end: int
    left: int
    right: int

    @classmethod
    def change(cls, start: int, end: int, left: int, right: int) -> "Segment":
        return cls("M" if start == end else "R" if left == right else "S", start, end, left, right)


class Band(NamedTuple):
    """The diagonals of the cost table, from `low` to `high`, that a cheapest path can reach."""

    rows: int
    columns: int
    low: int
    high: int

    @classmethod
    def of(cls, source: Sequence[str], target: Sequence[str]) -> "Band":
        # Equal tokens are always matched, so every path ends with the common suffix.
        suffix = Postfix.similarity(source, target)
        rows, columns = len(source) - suffix, len(target) - suffix
        # The cost of only inserting and deleting bounds how far a cheapest path strays.
        margin = (Indel.distance(source, target) - abs(rows - columns)) // 2 + _SLACK
        return cls(rows, columns, min(0, columns - rows) - margin, max(0, columns - rows) + margin)

    @property
    def cells(self) -> int:
        return self.rows * min(self.high - self.low + 1, self.columns)


class Paths:
    def __init__(
        self, source: Sequence[str], target: Sequence[str], substitute: Callable[[str, str], float]
    ) -> None:
        self._source, self._target, self._substitution = source, target, substitute
        self._single = abs(len(source) - len(target)) > MAX_GAP
        self._cost: list[dict[int, float]] = []
        self._transposed: dict[Node, int] = {}
        """The length of a transposition that ends at a node, where one is cheapest."""
        self._fill(*Band.of(source, target))

    def __iter__(self) -> Iterator[tuple[Segment, ...]]:
        """Yield each alignment once, with a run of changes as one segment."""
        end = len(self._source), len(self._target)
        stack: list[tuple[Node, tuple[Segment, ...]]] = [(end, ())]
        while stack:
            node, segments = stack.pop()
            if node == (0, 0):
                yield segments
                continue
            after_change = bool(segments) and segments[0].kind in "MRS"
            for segment in reversed(list(self._segments_to(node, after_change))):
                stack.append(((segment.start, segment.left), (segment, *segments)))

    def _fill(self, rows: int, columns: int, low: int, high: int) -> None:
        source, target, substitution = self._source, self._target, self._substitution
        # Two stretches hold the same tokens when their sums of hashes are equal.
        source_sums = list(accumulate(map(hash, source), initial=0))
        target_sums = list(accumulate(map(hash, target), initial=0))
        # For each diagonal: by difference of sums, the last row since the cost last stood still.
        streaks: dict[int, dict[int, int]] = {diagonal: {} for diagonal in range(low, high + 1)}
        above: dict[int, float] = {j: j for j in range(min(columns, high) + 1)}
        self._cost.append(above)
        for i in range(1, rows + 1):
            row: dict[int, float] = {0: i} if i + low <= 0 else {}
            old, before = source[i - 1], row.get(0, inf)
            for j in range(max(1, i + low), min(columns, i + high) + 1):
                corner, streak = above[j - 1], streaks[j - i]
                if old == target[j - 1]:
                    best = corner
                else:
                    best = min(before, above.get(j, inf)) + 1
                    if corner < best:
                        best = min(best, corner + substitution(old, target[j - 1]))
                    first = streak.get(source_sums[i] - target_sums[j]) if streak else None
                    if first is not None:
                        moved = self._cost[first][first + j - i] + (i - first - 1)
                        if moved <= best:
                            best, self._transposed[i, j] = moved, i - first
                if best != corner:
                    streak[source_sums[i - 1] - target_sums[j - 1]] = i - 1
                elif streak:
                    streak.clear()
                row[j] = before = best
            self._cost.append(above := row)

    def _is_match(self, i: int, j: int) -> bool:
        return i > 0 and j > 0 and self._source[i - 1] == self._target[j - 1]

    def _segments_to(self, end: Node, after_change: bool) -> Iterator[Segment]:
        i, j = end
        if self._is_match(i, j):
            while self._is_match(i, j):
                i, j = i - 1, j - 1
            yield Segment("=", i, end[0], j, end[1])
            return
        if length := self._transposed.get(end):
            yield Segment("W", i - length, i, j - length, j)
        stack, seen = [] if after_change else self._steps_back(i, j), set()
        while stack:
            node = stack.pop(0)
            if node in seen:
                continue
            seen.add(node)
            if node == (0, 0) or self._is_match(*node) or node in self._transposed:
                yield Segment.change(node[0], i, node[1], j)
            stack[:0] = self._steps_back(*node)

    def _steps_back(self, i: int, j: int) -> list[Node]:
        """Return the nodes from which a substitution, an insertion or a deletion is cheapest."""
        if self._is_match(i, j) or (self._single and (i, j) in self._transposed):
            return []
        diagonal = self._substitution(self._source[i - 1], self._target[j - 1]) if i and j else inf
        steps = [
            (a, b)
            for a, b, step in ((i - 1, j - 1, diagonal), (i, j - 1, 1), (i - 1, j, 1))
            if a >= 0 and self._cost[a].get(b, inf) + step == self._cost[i][j]
        ]
        return steps[:1] if self._single else steps
