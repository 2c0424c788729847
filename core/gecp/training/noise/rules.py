"""Rule-based noise, in which each rule makes one kind of error."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from gecp.text.edits import TokenEdit
from gecp.text.language import NoiseRule

ATTEMPTS = 6  # The number of rules that are tried for each error.


@dataclass(frozen=True)
class RuleNoise:
    rules: Sequence[NoiseRule]
    rate: float
    """The number of errors per token."""
    clean_share: float = 0.15
    """The share of sentences that stay correct, so that a model learns to leave them alone."""

    def make(self, words: Sequence[str], rng: Random) -> list[TokenEdit]:
        if rng.random() < self.clean_share:
            return []
        wanted = max(1, sum(rng.random() < self.rate for _ in words))
        edits: list[TokenEdit] = []
        weights = [rule.weight for rule in self.rules]
        for rule in rng.choices(self.rules, weights, k=wanted * ATTEMPTS):
            if edit := place(rule, words, edits, rng):
                edits.append(edit)
            if len(edits) == wanted:
                break
        return sorted(edits, key=lambda edit: edit.start)


def place(
    rule: NoiseRule, words: Sequence[str], taken: Sequence[TokenEdit], rng: Random
) -> TokenEdit | None:
    """Apply a rule at a random position where it fits and does not touch the `taken` edits."""
    for position in rng.sample(range(len(words)), len(words)):
        edit = rule.corrupt(words, position, rng)
        if (
            edit
            and edit.words != tuple(words[edit.start : edit.end])
            and all(edit.end < other.start or other.end < edit.start for other in taken)
        ):
            return edit
    return None
