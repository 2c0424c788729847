"""Beam search. A beam of one is greedy decoding, and noise makes it that of Xie et al. (2018)."""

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
    """For each source, the best `count` hypotheses that the beam finds, best first."""
    beam = max(decoding.beam, count)
    rngs = [Random(derive_seed(decoding.seed, *source.ids)) for source in sources]
    done: list[list[Hypothesis]] = [[] for _ in sources]
    live = [Hypothesis(0.0, (), ())] * len(sources)
    owners = list(range(len(sources)))
    batch = runner.start(sources)
    tokens: Rows = [first] * len(sources)
    while True:
        choices = batch.best(tokens, beam)
        offers = defaultdict(list)
        for row, owner in enumerate(owners):
            for token, value in choices[row]:
                penalty = decoding.noise * rngs[owner].random()
                offers[owner].append((live[row].score + value - penalty, row, token, value))

        going_on = []
        for owner, offered in offers.items():
            for score, row, token, value in nlargest(beam, offered):
                # Scores only fall, so what is behind the finished ones cannot catch up.
                if len(done[owner]) == count and score <= done[owner][-1].score:
                    break
                longer = Hypothesis(score, (*live[row].ids, token), (*live[row].log_probs, value))
                if token == end or len(longer.ids) >= limits[owner]:
                    done[owner] = nlargest(count, [*done[owner], longer])
                else:
                    going_on.append((row, longer))
        if not going_on:
            return done
        rows, live = [row for row, _ in going_on], [longer for _, longer in going_on]
        owners = [owners[row] for row in rows]
        batch.keep(rows, [len(tokens[row]) for row in rows])
        tokens = [[hypothesis.ids[-1]] for hypothesis in live]
