"""Makes the pairs of one round. The critic checks both sides of each."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from gecp import Example
from gecp.plugin import Checkpoint, Context, Critic, load_critic

_TIMED = 8  # This many sentences tell how fast the critic is.


@dataclass
class PairMaker:
    context: Context
    critic_name: str

    def affordable(self, text: Sequence[Example], seconds: float | None) -> int:
        """Return how many sentences fit the time. The critic reads each at most twice."""
        if seconds is None:
            return len(text)
        critic, sentences = self._critic, self._words(text[:_TIMED])
        started = time.monotonic()
        critic.passes(sentences)
        each = 2 * (time.monotonic() - started) / len(sentences)
        return min(len(text), max(int(seconds / max(each, 1e-9)), _TIMED))

    def split(self, name: str, text: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        """Return the sentences that the critic rejects, and those that it passes."""
        passes = self.context.remember(name, lambda: self._critic.passes(self._words(text)))
        return [*compress(text, (not each for each in passes))], [*compress(text, passes)]

    def fixed(self, name: str, fixer: Checkpoint, bad: Sequence[Example]) -> list[Example]:
        """Pair each bad sentence with the fixer's output, if the critic passes that."""
        _, good = self.split(f"{name}-critic", self._changed(name, fixer, bad, None))
        return [Example(e.id, e.references[0], (e.source,), e.tokenized) for e in good]

    def broken(self, name: str, breaker: Checkpoint, good: Sequence[Example]) -> list[Example]:
        """Pair the breaker's output with each good sentence, if the critic rejects that output."""
        threshold = self.context.options.breaker_threshold
        return self.split(f"{name}-critic", self._changed(name, breaker, good, threshold))[0]

    @cached_property
    def _critic(self) -> Critic:
        return load_critic(self.critic_name, self.context.toolkit)

    def _changed(
        self, name: str, model: Checkpoint, text: Sequence[Example], threshold: float | None
    ) -> list[Example]:
        """Return each output that differs from its input, with that input as its reference."""
        outputs = self.context.predict(name, model, text, None, threshold) if text else []
        pairs = zip(text, outputs, strict=True)
        changed = ((e, output) for e, output in pairs if output not in ("", e.source))
        return [Example(e.id, output, (e.source,), e.tokenized) for e, output in changed]

    def _words(self, text: Sequence[Example]) -> list[tuple[str, ...]]:
        return [tuple(self.context.toolkit.words(e.source, e.tokenized)) for e in text]
