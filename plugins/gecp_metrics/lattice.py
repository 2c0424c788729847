"""All the cheapest Levenshtein paths between two sentences, under two substitution costs.

A node (i, j) has read i source and j hypothesis tokens. Distances come from bit-parallel
columns, so only the nodes on a cheapest path are ever visited.
"""

from collections.abc import Callable, Sequence

from gecp import GecpError

MAX_NODES = 300_000  # about 200 MB

Node = tuple[int, int]
Lattice = dict[Node, dict[Node, int]]
"""Maps each node, in order, to its successors, with how many of the two costs take that step."""


def build_lattice(source: Sequence[str], hypothesis: Sequence[str]) -> Lattice:
    masks: dict[str, int] = {}
    for i, word in enumerate(source):
        masks[word] = masks.get(word, 0) | 1 << i
    matches = [masks.get(word, 0) for word in hypothesis]
    end = len(source), len(hypothesis)
    lattice: Lattice = {end: {}}
    for cost, distance in (1, _unit(matches, end[0])), (2, _indel(matches, end[0])):
        stack, seen = [(end, distance(*end))], {end}
        while stack:
            node, here = stack.pop()
            if len(lattice) > MAX_NODES:
                raise GecpError(
                    f"M2 cannot align the output for {' '.join(source[:10])!r}: it differs from "
                    f"its {len(source):,} tokens in too many ways. Check that the output belongs "
                    "to this source, and split long texts into sentences."
                )
            i, j = node
            diagonal = 0 if i and j and source[i - 1] == hypothesis[j - 1] else cost
            for a, b, step in (i - 1, j - 1, diagonal), (i - 1, j, 1), (i, j - 1, 1):
                # A match is always on a cheapest path, and no distance is below the offset.
                is_near = a >= 0 and b >= 0 and abs(a - b) <= here - step
                if is_near and (not step or distance(a, b) == here - step):
                    onward = lattice.setdefault((a, b), {})
                    onward[node] = onward.get(node, 0) + 1
                    if (a, b) not in seen:
                        seen.add((a, b))
                        stack.append(((a, b), here - step))
    return dict(sorted(lattice.items()))


def _unit(matches: list[int], length: int) -> Callable[[int, int], int]:
    """Compute distances with substitution cost 1, from the columns' deltas (Myers 1999)."""
    full = (1 << length) - 1
    rises, falls = [full], [0]
    for match in matches:
        rise, fall = rises[-1], falls[-1]
        level = (((match & rise) + rise) ^ rise) | match | fall
        more = (fall | ~(level | rise)) << 1 | 1
        less = (rise & level) << 1
        rises.append((less | ~(level | more)) & full)
        falls.append(more & level & full)

    def distance(i: int, j: int) -> int:
        above = (1 << i) - 1
        return j + (rises[j] & above).bit_count() - (falls[j] & above).bit_count()

    return distance


def _indel(matches: list[int], length: int) -> Callable[[int, int], int]:
    """Distances with substitution cost 2, from the longest common subsequence (Hyyrö 2004)."""
    full = (1 << length) - 1
    unmatched = [full]
    for match in matches:
        column = unmatched[-1]
        unmatched.append(((column + (column & match)) | (column & ~match)) & full)
    return lambda i, j: j - i + 2 * (unmatched[j] & (1 << i) - 1).bit_count()
