"""Aggressive decoding (Sun et al., 2021): greedy decoding that checks a draft in each pass.

A correction mostly copies its source, so the source is the draft. A pass accepts it up to the first
subword that the network would not write, and the next pass rejoins it after that one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gecp_engine.decoding.protocols import Choice, Runner
from gecp_engine.decoding.values import Hypothesis, Source

_LOST_DIVISOR = 3  # The lookahead is divided by this while the cursor is only a guess.


@dataclass
class _Output:
    """The output for one source while it is being decoded."""

    draft: Sequence[int]
    limit: int
    target: Sequence[int] | None
    """The output that is expected. It becomes None once the real output departs from it."""
    cursor: int = 0
    """The index in the draft of the subword that comes next."""
    is_lost: bool = False
    is_missed: bool = False
    ids: list[int] = field(default_factory=list)
    log_probs: list[float] = field(default_factory=list)

    def expected(self, size: int) -> Sequence[int]:
        size = min(size, self.limit - len(self.ids))
        if self.target:
            return self.target[len(self.ids) :][:size]
        return self.draft[self.cursor :][: max(size // _LOST_DIVISOR, 1) if self.is_lost else size]

    def add(self, choice: Choice) -> None:
        token, log_prob = choice
        if self.target and token != (expected := self.target[len(self.ids)]):
            # A threshold may drop a needless edit, but nothing can supply a missing one.
            self.is_missed = not self.is_lost and expected != self.draft[self.cursor]
            self.target = None
        self.ids.append(token)
        self.log_probs.append(log_prob)
        place = self.cursor
        self.is_lost = self.draft[place] != token
        if self.is_lost and token in self.draft:
            places = (at for at, other in enumerate(self.draft) if other == token)
            place = min(places, key=lambda at: (abs(at - self.cursor), -at))
            self.is_lost = abs(place - self.cursor) > 2
            place = self.cursor if self.is_lost and not self._follows(place) else place
        self.cursor = min(place + 1, len(self.draft) - 1)

    def _follows(self, place: int) -> bool:
        """Return whether the last two subwords end at `place` in the draft. A single distant
        match could be any `the` or comma."""
        return place > 0 and self.ids[-2:] == list(self.draft[place - 1 : place + 1])


def aggressive_decode(
    runner: Runner,
    sources: Sequence[Source],
    first: Sequence[int],
    end: int,
    limits: Sequence[int],
    targets: Sequence[Sequence[int]] | None = None,
) -> list[Hypothesis | None]:
    """Return the output of greedy decoding for each source.

    If `targets` are given, they serve as the drafts. Decoding then stops for a source as soon as it
    leaves out an edit of its target, and the result for that source is None.
    """
    outputs = [
        _Output(source.unchanged, limits[n], targets[n] if targets else None)
        for n, source in enumerate(sources)
    ]
    batch, active, last = runner.start(sources), outputs, [first] * len(outputs)
    while True:
        expected = [output.expected(runner.lookahead(len(active))) for output in active]
        tokens = [[*old, *new[:-1]] for old, new in zip(last, expected, strict=True)]
        rows, accepted = [], []
        for row, (output, choices) in enumerate(
            zip(active, batch.check(tokens, expected), strict=True)
        ):
            for choice in choices:
                output.add(choice)
            if not (output.ids[-1] == end or len(output.ids) >= output.limit or output.is_missed):
                rows.append(row)
                accepted.append(len(last[row]) + len(choices) - 1)
        if not rows:
            break
        batch.keep(rows, accepted)
        active = [active[row] for row in rows]
        last = [output.ids[-1:] for output in active]
    return [
        None if o.is_missed else Hypothesis(sum(o.log_probs), tuple(o.ids), tuple(o.log_probs))
        for o in outputs
    ]
