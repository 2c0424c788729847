"""The sets that CSA trains on (sections 3.1 and 3.2 of the paper)."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from gecp.corpus import Example

Variant = Literal["self", "hard"]
Identity = Literal["pair", "id"]
Words = Callable[[str, bool], list[str]]


class Failure(NamedTuple):
    """A training example whose output matches no reference."""

    position: int
    """Its place in the training data, which is its identity: files may repeat an id."""
    example: Example
    output: str
    gold: str
    """The reference that is closest to the output."""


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
            failures.append(Failure(position, example, output, gold))
    return failures


def augmenting_pair(failure: Failure, variant: Variant) -> Example:
    """`self` goes from the model's output to the gold, and `hard` from the source."""
    example = failure.example
    source = failure.output if variant == "self" else example.source
    return Example(example.id, source, (failure.gold,), example.tokenized)


def intersect(
    history: Sequence[Sequence[Failure]], variant: Variant, identity: Identity
) -> list[Failure]:
    """The regularization data: the latest cycle's failures that each earlier set holds too."""

    def key(failure: Failure) -> Hashable:
        if identity == "id":
            return failure.position
        pair = augmenting_pair(failure, variant)
        return pair.source, pair.references

    earlier = [set(map(key, failures)) for failures in history[:-1]]
    return [failure for failure in history[-1] if all(key(failure) in keys for keys in earlier)]
