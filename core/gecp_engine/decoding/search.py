"""Beam search. A beam of 1 is greedy decoding, and with noise it is the search of Xie et al.
(2018)."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from random import Random

from gecp.system.seeds import derive_seed
from gecp_engine.decoding.protocols import Rows, Runner
from gecp_engine.decoding.values import Decoding, Forced, Hypothesis, Source


def beam_search(
    runner: Runner,
    sources: Sequence[Source],
    first: Sequence[int],
    end: int,
    limits: Sequence[int],
    decoding: Decoding,
    count: int = 1,
    forced: Sequence[Forced] | None = None,
) -> list[list[Hypothesis]]:
    """Return the best `count` hypotheses that the beam finds for each source, best first.

    A source's `forced` subwords are read in a single pass, and add nothing to the score.
    """
    beam, forced = max(decoding.beam, count), forced or [{}] * len(sources)
    rngs = [Random(derive_seed(decoding.seed, *source.ids)) for source in sources]
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    active = [_extended(Hypothesis(0.0, (), ()), own.get(None, ())) for own in forced]
    owners = list(range(len(sources)))
    batch = runner.start(sources)
    tokens: Rows = [[*first, *hypothesis.ids] for hypothesis in active]
    while True:
        choices = batch.best(tokens, beam)
        candidates = defaultdict(list)
        for row, owner in enumerate(owners):
            for token, value in choices[row]:
                penalty = decoding.noise * rngs[owner].random()
                candidates[owner].append((active[row].score + value - penalty, row, token, value))

        unfinished = []
        for owner, extensions in candidates.items():
            for score, row, token, value in nlargest(beam, extensions):
                # Scores only fall, so a hypothesis behind the finished ones stays behind.
                if len(finished[owner]) == count and score <= finished[owner][-1].score:
                    break
                parent = active[row]
                longer = Hypothesis(score, (*parent.ids, token), (*parent.log_probs, value))
                longer = _extended(longer, forced[owner].get(token, ()))
                if longer.ids[-1] == end or len(longer.ids) >= limits[owner]:
                    finished[owner] = nlargest(count, [*finished[owner], longer])
                else:
                    unfinished.append((row, longer))
                if token in forced[owner]:  # A span is closed, and no lower candidate can beat it.
                    break
        if not unfinished:
            return finished
        rows = [row for row, _ in unfinished]
        batch.keep(rows, [len(tokens[row]) for row in rows])
        tokens = [longer.ids[len(active[row].ids) :] for row, longer in unfinished]
        active, owners = [longer for _, longer in unfinished], [owners[row] for row in rows]


def _extended(hypothesis: Hypothesis, forced: tuple[int, ...]) -> Hypothesis:
    score, ids, log_probs = hypothesis
    return Hypothesis(score, ids + forced, log_probs + (0.0,) * len(forced))
