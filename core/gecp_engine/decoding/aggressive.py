"""Aggressive decoding (Sun et al., 2021): greedy decoding that checks a draft in each pass.

A correction mostly copies its source, so the source is the draft. A pass accepts it up to the first
subword that the network would not write, and the next pass rejoins it after that one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gecp_engine.decoding.protocols import Choice, Runner
from gecp_engine.decoding.values import Hypothesis, Source

_LOST = 3  # The lookahead is so many times shorter where the draft's place is a guess.


@dataclass
class _Line:
    """An output in the making."""

    draft: Sequence[int]
    limit: int
    wanted: Sequence[int] | None
    """What the output should be, for as long as it is."""
    cursor: int = 0
    """The place in the draft of the subword that comes next."""
    is_lost: bool = False
    is_missed: bool = False
    ids: list[int] = field(default_factory=list)
    log_probs: list[float] = field(default_factory=list)

    def expected(self, size: int) -> Sequence[int]:
        size = min(size, self.limit - len(self.ids))
        if self.wanted:
            return self.wanted[len(self.ids) :][:size]
        return self.draft[self.cursor :][: max(size // _LOST, 1) if self.is_lost else size]

    def add(self, choice: Choice) -> None:
        token, log_prob = choice
        if self.wanted and token != (wanted := self.wanted[len(self.ids)]):
            # A threshold may drop a needless edit, but nothing brings a missing one about.
            self.is_missed = not self.is_lost and wanted != self.draft[self.cursor]
            self.wanted = None
        self.ids.append(token)
        self.log_probs.append(log_prob)
        place = self.cursor
        self.is_lost = self.draft[place] != token
        if self.is_lost and token in self.draft:
            places = (at for at, own in enumerate(self.draft) if own == token)
            place = min(places, key=lambda at: (abs(at - self.cursor), -at))
            self.is_lost = abs(place - self.cursor) > 2
            place = self.cursor if self.is_lost and not self._follows(place) else place
        self.cursor = min(place + 1, len(self.draft) - 1)

    def _follows(self, place: int) -> bool:
        """Whether the last two subwords end there. One far match may be any `the` or comma."""
        return place > 0 and self.ids[-2:] == list(self.draft[place - 1 : place + 1])


def aggressive_decode(
    runner: Runner,
    sources: Sequence[Source],
    first: Sequence[int],
    end: int,
    limits: Sequence[int],
    targets: Sequence[Sequence[int]] | None = None,
) -> list[Hypothesis | None]:
    """Greedy decoding's output for each source.

    With `targets` those are the drafts, and a source that leaves out an edit of its target gives
    None at once.
    """
    lines = [
        _Line(source.unchanged, limits[n], targets[n] if targets else None)
        for n, source in enumerate(sources)
    ]
    batch, live, last = runner.start(sources), lines, [first] * len(lines)
    while True:
        expected = [line.expected(runner.lookahead(len(live))) for line in live]
        tokens = [[*old, *new[:-1]] for old, new in zip(last, expected, strict=True)]
        rows, accepted = [], []
        for row, (line, choices) in enumerate(
            zip(live, batch.check(tokens, expected), strict=True)
        ):
            for choice in choices:
                line.add(choice)
            if not (line.ids[-1] == end or len(line.ids) >= line.limit or line.is_missed):
                rows.append(row)
                accepted.append(len(last[row]) + len(choices) - 1)
        if not rows:
            break
        batch.keep(rows, accepted)
        live = [live[row] for row in rows]
        last = [line.ids[-1:] for line in live]
    return [
        None if x.is_missed else Hypothesis(sum(x.log_probs), tuple(x.ids), tuple(x.log_probs))
        for x in lines
    ]
