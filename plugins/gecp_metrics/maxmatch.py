"""MaxMatch (Dahlmeier and Ng 2012): the reading of a hypothesis as edits that best fits gold.

The paper joins every pair of lattice nodes into a phrase edit, which takes cubic time. Here an
open phrase is a state of the search instead, so the time is linear in the lattice.
"""

from collections.abc import Iterator, Sequence

from gecp.plugin import TokenEdit
from gecp.plugin.metrics import GoldEdit
from gecp_metrics.lattice import Lattice, Node, build_lattice

MAX_UNCHANGED = 2  # tokens inside one phrase edit

# Weights are whole thousandths. A match with gold outweighs any path.
_STEP, _EDIT, _GOLD = 1000, 1, -(10**12)

_Path = tuple[Node, Node, "_Path"] | None
"""Edits as a linked list, the last one first."""


def best_edits(
    source: Sequence[str], hypothesis: Sequence[str], golds: Sequence[Sequence[GoldEdit]]
) -> list[list[TokenEdit]]:
    """Return the edits on the shortest path, for each annotator."""
    if source == hypothesis:
        return [[] for _ in golds]
    lattice = build_lattice(source, hypothesis)
    matches = [tuple(_gold_edges(source, hypothesis, lattice, gold)) for gold in golds]
    # Annotators whom the hypothesis matches in the same edges share their path.
    paths = {edges: _shortest_path(source, hypothesis, lattice, edges) for edges in set(matches)}
    return [paths[edges] for edges in matches]


def _shortest_path(
    source: Sequence[str],
    hypothesis: Sequence[str],
    lattice: Lattice,
    edges: Sequence[tuple[Node, Node]],
) -> list[TokenEdit]:
    matching: dict[Node, list[Node]] = {}
    for start, end in edges:
        matching.setdefault(start, []).append(end)

    # For each node: the shortest path with no open phrase, and for each count of unchanged
    # tokens the shortest with one, along with the node where that phrase began.
    closed: dict[Node, tuple[int, _Path]] = {(0, 0): (0, None)}
    opened: dict[Node, dict[int, tuple[int, _Path, Node]]] = {}

    def reach(node: Node, weight: int, path: _Path) -> None:
        if node not in closed or weight < closed[node][0]:
            closed[node] = weight, path

    for node, onward in lattice.items():
        phrases = opened.pop(node, {})
        for weight, path, start in phrases.values():
            reach(node, weight, (start, node, path))
        weight, path = closed[node]
        for end in matching.get(node, ()):
            reach(end, weight + _GOLD, (node, end, path))
        if 0 not in phrases or weight + _EDIT < phrases[0][0]:
            phrases[0] = weight + _EDIT, path, node
        i, j = node
        for after in onward:
            same = after == (i + 1, j + 1) and source[i] == hypothesis[j]
            if same:
                reach(after, weight + _STEP, path)
            for unchanged, (so_far, before, start) in phrases.items():
                if unchanged + same > MAX_UNCHANGED or (same and start == node):
                    continue
                candidates, count = opened.setdefault(after, {}), unchanged + same
                if count not in candidates or so_far + _STEP < candidates[count][0]:
                    candidates[count] = so_far + _STEP, before, start

    edits = []
    path = closed[len(source), len(hypothesis)][1]
    while path:
        (i, j), (k, m), path = path
        if source[i:k] != hypothesis[j:m]:
            edits.append(TokenEdit(i, k, tuple(hypothesis[j:m])))
    return edits[::-1]


def match_edits(edits: Sequence[TokenEdit], gold: Sequence[GoldEdit]) -> dict[int, int]:
    """Map the index of each gold edit that was made to the index of the system's edit.

    Both sequences must be in order.
    """
    matched, first = {}, 0
    for index, edit in enumerate(edits):
        text = " ".join(edit.words)
        for rank in range(first, len(gold)):
            if gold[rank][:2] == (edit.start, edit.end) and text in gold[rank].corrections:
                matched[rank], first = index, rank + 1
    return matched


def _gold_edges(
    source: Sequence[str], hypothesis: Sequence[str], lattice: Lattice, gold: Sequence[GoldEdit]
) -> Iterator[tuple[Node, Node]]:
    columns: dict[int, list[int]] = {edit.start: [] for edit in gold}
    for i, j in lattice:
        if i in columns:
            columns[i].append(j)
    insertions: dict[int, list[GoldEdit]] = {}
    for edit in gold:
        if edit.start == edit.end:
            insertions.setdefault(edit.start, []).append(edit)
            continue
        for words in map(str.split, edit.corrections):
            if len(words) > 1 and words == source[edit.start : edit.end]:
                continue  # unchanged tokens alone make no phrase
            for j in columns[edit.start]:
                start, end = (edit.start, j), (edit.end, j + len(words))
                is_written = hypothesis[j : end[1]] == words
                if is_written and _is_phrase(source, hypothesis, lattice, start, end):
                    yield start, end
    for row, wanted in insertions.items():
        for j, m in _matched_insertions(hypothesis, lattice, row, columns[row], wanted):
            yield (row, j), (row, m)


def _is_phrase(
    source: Sequence[str], hypothesis: Sequence[str], lattice: Lattice, start: Node, end: Node
) -> bool:
    """Whether a path with few enough unchanged tokens joins the two nodes."""
    stack, seen = [(start, 0)], set()
    while stack:
        (i, j), unchanged = stack.pop()
        if (i, j) == end:
            return True
        for after in lattice[i, j]:
            same = after == (i + 1, j + 1) and source[i] == hypothesis[j]
            state = after, unchanged + same
            inside = after[0] <= end[0] and after[1] <= end[1]
            if inside and state[1] <= MAX_UNCHANGED and state not in seen:
                seen.add(state)
                stack.append(state)
    return False


def _matched_insertions(
    hypothesis: Sequence[str],
    lattice: Lattice,
    row: int,
    columns: Sequence[int],
    gold: Sequence[GoldEdit],
) -> Iterator[tuple[int, int]]:
    """Give each gold insertion at one position one stretch of the hypothesis at most.

    Stretches are tried from both ends in turn, and after a match the search goes on from the
    stretch that touches it. That order decides which of several equal words counts.
    """
    wanted = [{tuple(correction.split()) for correction in edit.corrections} for edit in gold]
    longest = max(len(words) for choices in wanted for words in choices)
    stretches = []
    for j in columns:
        m = j
        while copies := lattice[row, m].get((row, m + 1)):
            m += 1
            stretches += [(j, m)] * (copies if m == j + 1 else 1)

    low, high, ranks, from_left = 0, len(stretches) - 1, range(len(gold)), True
    while low <= high and ranks:
        from_left = from_left or low == high
        j, m = stretches[low if from_left else high]
        words = tuple(hypothesis[j:m]) if m - j <= longest else ()
        order = ranks if from_left else reversed(ranks)
        rank = next((rank for rank in order if words and words in wanted[rank]), None)
        if rank is None:
            low, high, from_left = low + from_left, high - (not from_left), not from_left
            continue
        yield j, m
        if from_left:
            ranks = range(rank + 1, ranks.stop)
            low = next((k for k in range(low + 1, high + 1) if stretches[k][0] == m), high + 1)
        else:
            ranks = range(ranks.start, rank)
            high = next((k for k in range(high - 1, low - 1, -1) if stretches[k][1] == j), -1)
