"""The sets that CSA trains on (sections 3.1 to 3.3 of the paper)."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from gecp import Example
from gecp_csa.options import CsaOptions, Variant

Tokenize = Callable[[str, bool], list[str]]


class Failure(NamedTuple):
    """A training example whose output matches no reference."""

    position: int
    """The index in the training data identifies the example, since files may repeat an id."""
    example: Example
    output: str
    gold: str
    """This is the reference that is closest to the output."""
    distance: int
    """This is the edit distance between `output` and `gold`, in tokens."""


History = Sequence[Sequence[Failure]]
"""A history has the failures of each cycle so far."""


def find_failures(
    examples: Iterable[Example], outputs: Iterable[str], words: Tokenize
) -> list[Failure]:
    """Return the examples whose output matches no reference (`Compare` in Algorithm 1). Texts are
    compared as tokens, so spacing alone is no failure."""
    failures = []
    for position, (example, output) in enumerate(zip(examples, outputs, strict=True)):
        output_words = words(output, example.tokenized)
        references = (words(reference, example.tokenized) for reference in example.references)
        distances = [Levenshtein.distance(output_words, reference) for reference in references]
        distance = min(distances)
        gold = example.references[distances.index(distance)]
        if distance:
            failures.append(Failure(position, example, output, gold, distance))
    return failures


def augmenting_pair(failure: Failure, variant: Variant) -> Example:
    """Return the training pair that a failure contributes to D_Aug."""
    example = failure.example
    source = failure.output if variant == "self" else example.source
    target = failure.output if variant == "distill" else failure.gold
    return Example(example.id, source, (target,), example.tokenized)


def recurring(history: History, key: Callable[[Failure], Hashable]) -> list[Failure]:
    """Return the last cycle's failures whose key is also in every earlier cycle."""
    earlier = [set(map(key, failures)) for failures in history[:-1]]
    return [failure for failure in history[-1] if all(key(failure) in keys for keys in earlier)]


def persistent_failures(history: History) -> dict[str, list[Failure]]:
    """Split the examples that fail in every cycle (the paper's section 6.5).

    The `unlearned` ones get the same output every time, and the `uncertain` ones do not.
    """
    unlearned = recurring(history, lambda failure: (failure.position, failure.output))
    same = {failure.position for failure in unlearned}
    always = recurring(history, lambda failure: failure.position)
    return {"unlearned": unlearned, "uncertain": [f for f in always if f.position not in same]}


def regularization_set(history: History, options: CsaOptions) -> list[Failure]:
    """Return D_Reg, the intersection of the last `window` augmenting sets (Algorithm 1, line
    17)."""
    window = history[-options.window :]
    if options.subset != "all":
        return persistent_failures(window)[options.subset]

    def key(failure: Failure) -> Hashable:
        if options.intersect_by == "id" or options.noise:  # Fresh noise repeats no text.
            return failure.position
        pair = augmenting_pair(failure, options.variant)
        return pair.source, pair.references

    return recurring(window, key)


def improvement_per_score(sentences: int, gain: float) -> float | None:
    """Return the paper's IPS, sentences / (10 * gain in points), as its Table 15 computes it. The
    formula in the paper's text raises the gain to the power 0.1, which does not give that table."""
    return sentences / (10 * 100 * gain) if gain else None
