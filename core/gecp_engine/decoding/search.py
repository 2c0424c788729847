"""Beam search. A beam of 1 is greedy decoding, and with noise it is the search of Xie et al.
(2018)."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from random import Random

from gecp.system.seeds import derive_seed
from gecp_engine.decoding.protocols import Rows, Runner
from gecp_engine.decoding.values import Decoding, Hypothesis, Source, SpanContext


def beam_search(
    runner: Runner,
    sources: Sequence[Source],
    first: Sequence[int],
    end: int,
    limits: Sequence[int],
    decoding: Decoding,
    count: int = 1,
    contexts: Sequence[SpanContext] = (),
) -> list[list[Hypothesis]]:
    """Return the best `count` hypotheses that the beam finds for each source, best first.

    With `contexts`, the beam searches only inside the spans. The text between two spans is read in
    a single pass. That is costly, so a hypothesis that closes a span ends all that score lower.
    """
    beam, contexts = max(decoding.beam, count), contexts or [SpanContext()] * len(sources)
    rngs = [Random(derive_seed(decoding.seed, *source.ids)) for source in sources]
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    active = [context.extend(Hypothesis(0.0, (), ())) for context in contexts]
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
            context = contexts[owner]
            for score, row, token, value in nlargest(beam, extensions):
                # Scores only fall, so a hypothesis behind the finished ones stays behind.
                if len(finished[owner]) == count and score <= finished[owner][-1].score:
                    break
                parent = active[row]
                longer = Hypothesis(score, (*parent.ids, token), (*parent.log_probs, value))
                if token == context.closing:
                    longer = context.extend(longer)
                if longer.ids[-1] == end or len(longer.ids) >= limits[owner]:
                    finished[owner] = nlargest(count, [*finished[owner], longer])
                else:
                    unfinished.append((row, longer))
                if token == context.closing:
                    break
        if not unfinished:
            return finished
        rows = [row for row, _ in unfinished]
        batch.keep(rows, [len(tokens[row]) for row in rows])
        tokens = [longer.ids[len(active[row].ids) :] for row, longer in unfinished]
        active, owners = [longer for _, longer in unfinished], [owners[row] for row in rows]
