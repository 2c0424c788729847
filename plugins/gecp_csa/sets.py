"""The sets that CSA trains on (sections 3.1 to 3.3 of the paper)."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from gecp import Example
from gecp_csa.options import CsaOptions, Variant

Words = Callable[[str, bool], list[str]]


class Failure(NamedTuple):
    """A training example whose output matches no reference."""

    position: int
    """Its place in the training data, which is its identity: files may repeat an id."""
    example: Example
    output: str
    gold: str
    """The reference that is closest to the output."""
    distance: int
    """Between the two, in tokens."""


History = Sequence[Sequence[Failure]]
"""The failures of each cycle."""


def find_failures(
    examples: Iterable[Example], outputs: Iterable[str], words: Words
) -> list[Failure]:
    """Compare as tokens, so that spacing alone is no failure."""
    failures = []
    for position, (example, output) in enumerate(zip(examples, outputs, strict=True)):
        got = words(output, example.tokenized)
        distance, _, gold = min(
            (Levenshtein.distance(got, words(reference, example.tokenized)), rank, reference)
            for rank, reference in enumerate(example.references)
        )
        if distance:
            failures.append(Failure(position, example, output, gold, distance))
    return failures


def augmenting_pair(failure: Failure, variant: Variant) -> Example:
    example = failure.example
    source = failure.output if variant == "self" else example.source
    target = failure.output if variant == "distill" else failure.gold
    return Example(example.id, source, (target,), example.tokenized)


def recurring(history: History, key: Callable[[Failure], Hashable]) -> list[Failure]:
    """The latest cycle's failures that each earlier one has too, by that key."""
    earlier = [set(map(key, failures)) for failures in history[:-1]]
    return [failure for failure in history[-1] if all(key(failure) in keys for keys in earlier)]


def persistent(history: History) -> tuple[list[Failure], list[Failure]]:
    """Of the examples that fail in every cycle, the unlearned ones, which always get the same
    output, and the uncertain ones."""
    unlearned = recurring(history, lambda failure: (failure.position, failure.output))
    same = {failure.position for failure in unlearned}
    always = recurring(history, lambda failure: failure.position)
    return unlearned, [failure for failure in always if failure.position not in same]


def regularization_set(history: History, options: CsaOptions) -> list[Failure]:
    window = history[-options.window :]
    if options.subset != "all":
        return persistent(window)[options.subset == "uncertain"]

    def key(failure: Failure) -> Hashable:
        if options.intersect_by == "id" or options.noise:  # Fresh noise repeats no text.
            return failure.position
        pair = augmenting_pair(failure, options.variant)
        return pair.source, pair.references

    return recurring(window, key)


def improvement_per_score(sentences: int, gain: float) -> float | None:
    """Sentences for each tenth of a point, as Table 15 has it. Its formula in the text, with the
    gain to the power 0.1, does not give that table."""
    return sentences / (10 * 100 * gain) if gain else None
