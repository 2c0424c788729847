"""ChERRANT's alignment (Zhang et al. 2022), as an aligner."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

from gecp import GecpError
from gecp.plugin import TokenEdit, log
from gecp_zh.cherrant_costs import PUNCTUATION, Costs
from gecp_zh.cherrant_paths import Band, Paths, Segment

MAX_ALIGNMENTS = 1000  # each tie doubles their number
MAX_CELLS = 500_000  # the most cells in one cost table, which is about 100 MB
_ANCHOR = 6  # A longer pair is cut inside a run of at least N unchanged characters.


class CherrantAligner:
    def __init__(self) -> None:
        self._costs = Costs()
        self.signature = f"cherrant({self._costs.signature})"

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
        return _as_edits(next(self._alignments(source, target)), target)

    def alternatives(self, source: Sequence[str], target: Sequence[str]) -> list[list[TokenEdit]]:
        """Return the edits of each cheapest alignment."""
        alignments = list(islice(self._alignments(source, target), MAX_ALIGNMENTS + 1))
        if len(alignments) > MAX_ALIGNMENTS:
            log.warning(
                f"{''.join(source[:20])}… has over {MAX_ALIGNMENTS:,} cheapest alignments with "
                "its correction. Only the first counts, where ChERRANT would pool them all."
            )
            del alignments[1:]
        return [_as_edits(segments, target) for segments in dict.fromkeys(alignments)]

    def _alignments(
        self, source: Sequence[str], target: Sequence[str]
    ) -> Iterator[tuple[Segment, ...]]:
        if Band.of(source, target).cells > MAX_CELLS:
            segments = tuple(self._in_pieces(source, target, 0, 0))
            log.warning(
                f"{''.join(source[:20])}… is too long to align at once with its correction, so it "
                "is aligned in pieces. For ChERRANT's exact counts, split it into sentences."
            )
            yield segments
            return
        for path in Paths(source, target, self._costs.substitution):
            changes = (_trimmed(s, source, target) for s in _with_moves(path, source, target))
            yield tuple(s for s in changes if source[s.start : s.end] != target[s.left : s.right])

    def _in_pieces(
        self, source: Sequence[str], target: Sequence[str], start: int, left: int
    ) -> Iterator[Segment]:
        """Align a long pair in pieces. Its two sides begin at `start` and `left` in the whole."""
        if Band.of(source, target).cells <= MAX_CELLS:
            for kind, a, b, c, d in next(self._alignments(source, target)):
                yield Segment(kind, start + a, start + b, left + c, left + d)
            return
        blocks = Indel.opcodes(source, target).as_matching_blocks()
        cuts = [(a + size // 2, b + size // 2) for a, b, size in blocks if size >= _ANCHOR]
        if not cuts:
            raise GecpError(
                f"ChERRANT cannot align {''.join(source[:20])}… with its correction: they differ "
                f"throughout {len(source):,} characters, and the limit for that is about 700. "
                "Check that they belong together, and split long texts into sentences."
            )
        i, j = min(cuts, key=lambda cut: abs(2 * cut[0] - len(source)))
        yield from self._in_pieces(source[:i], target[:j], start, left)
        yield from self._in_pieces(source[i:], target[j:], start + i, left + j)


def _as_edits(segments: Sequence[Segment], target: Sequence[str]) -> list[TokenEdit]:
    return [TokenEdit(s.start, s.end, tuple(target[s.left : s.right]), s.kind) for s in segments]


def _with_moves(
    path: Sequence[Segment], source: Sequence[str], target: Sequence[str]
) -> Iterator[Segment]:
    """Join a swap or a move around unchanged text into one word-order edit."""
    index = 0
    while index < len(path):
        three = path[index : index + 3]
        if len(three) == 3 and _is_move(three, source, target):
            yield Segment("W", three[0].start, three[2].end, three[0].left, three[2].right)
            index += 3
        else:
            yield path[index]
            index += 1


def _is_move(three: Sequence[Segment], source: Sequence[str], target: Sequence[str]) -> bool:
    kinds = "".join(segment.kind for segment in three)
    old = ["".join(source[s.start : s.end]) for s in three[::2]]
    new = ["".join(target[s.left : s.right]) for s in three[::2]]
    if kinds == "S=S":
        tolerance = int(min(map(len, old + new)) > 1)
        return max(map(Levenshtein.distance, old, new[::-1])) <= tolerance
    if kinds not in ("R=M", "M=R", "RWM", "MWR"):
        return False
    deleted, inserted = "".join(old), "".join(new)
    if min(len(deleted), len(inserted)) == 1:
        return deleted == inserted and deleted not in PUNCTUATION
    is_rotated = len(deleted) == len(inserted) and inserted in 2 * deleted
    return is_rotated or Levenshtein.distance(deleted, inserted) <= 1


def _trimmed(segment: Segment, source: Sequence[str], target: Sequence[str]) -> Segment:
    kind, start, end, left, right = segment
    if kind != "S":
        return segment
    head = Prefix.similarity(source[start:end], target[left:right])
    tail = Postfix.similarity(source[start + head : end], target[left + head : right])
    return Segment.change(start + head, end - tail, left + head, right - tail)
