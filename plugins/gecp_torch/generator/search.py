"""Beam search. A beam of one is greedy decoding, and noise makes it that of Xie et al. (2018)."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from random import Random
from typing import NamedTuple

import torch

from gecp.seeds import derive_seed
from gecp_torch.generator.network import Network, Source
from gecp_torch.generator.options import Decoding


class Hypothesis(NamedTuple):
    score: float
    """Its log-probability, less any noise."""
    ids: tuple[int, ...]
    """Up to the end token, unless it reached the limit of length first."""
    log_probs: tuple[float, ...]


def search(
    network: Network,
    sources: Sequence[Source],
    first: Sequence[int],
    end: int,
    decoding: Decoding,
    count: int = 1,
) -> list[list[Hypothesis]]:
    """For each source, the best `count` hypotheses that the beam finds, best first."""
    beam = max(decoding.beam, count)
    limits = [min(2 * len(s.draft) + 10, network.positions - len(first)) for s in sources]
    rngs = [Random(derive_seed(decoding.seed, *source.ids)) for source in sources]
    done: list[list[Hypothesis]] = [[] for _ in sources]
    live = [Hypothesis(0.0, (), ())] * len(sources)
    owners = list(range(len(sources)))
    state, tokens = network.start(sources), [list(first)] * len(sources)
    while True:
        log_probs = network.step(state, torch.tensor(tokens, device=network.device))[:, -1]
        values, ids = (t.tolist() for t in log_probs.topk(min(beam, log_probs.shape[-1])))
        offers = defaultdict(list)
        for row, owner in enumerate(owners):
            for value, token in zip(values[row], ids[row], strict=True):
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
        before, owners = owners, [owners[row] for row in rows]
        if rows != list(range(len(before))):
            state.select(torch.tensor(rows, device=network.device), owners == before)
        tokens = [[hypothesis.ids[-1]] for hypothesis in live]
