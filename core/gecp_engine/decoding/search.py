"""Beam search. A beam of 1 is greedy decoding, and with noise it is the search of Xie et al.
(2018)."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from random import Random

from gecp.system.seeds import derive_seed
from gecp_engine.decoding.protocols import Rows, Runner
from gecp_engine.decoding.values import Decoding, Hypothesis, Source


def beam_search(
    runner: Runner,
    sources: Sequence[Source],
    first: Sequence[int],
    end: int,
    limits: Sequence[int],
    decoding: Decoding,
    count: int = 1,
) -> list[list[Hypothesis]]:
    """Return the best `count` hypotheses that the beam finds for each source, best first."""
    beam = max(decoding.beam, count)
    rngs = [Random(derive_seed(decoding.seed, *source.ids)) for source in sources]
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    active = [Hypothesis(0.0, (), ())] * len(sources)
    owners = list(range(len(sources)))
    batch = runner.start(sources)
    tokens: Rows = [first] * len(sources)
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
                if token == end or len(longer.ids) >= limits[owner]:
                    finished[owner] = nlargest(count, [*finished[owner], longer])
                else:
                    unfinished.append((row, longer))
        if not unfinished:
            return finished
        rows, active = [row for row, _ in unfinished], [longer for _, longer in unfinished]
        owners = [owners[row] for row in rows]
        batch.keep(rows, [len(tokens[row]) for row in rows])
        tokens = [[hypothesis.ids[-1]] for hypothesis in active]
