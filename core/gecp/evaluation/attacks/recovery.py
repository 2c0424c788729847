"""Counts the restored positions (Algorithm 2 of the CSA paper), and the edits that survive."""

from collections.abc import Sequence

from gecp.corpora.corpus import Example
from gecp.evaluation.attacks.projection import Span, project
from gecp.text.alignment import changed_blocks
from gecp.text.edits import TokenEdit, apply_to_words
from gecp.text.protocols import Aligner


def count_restored(
    clean: Example, perturbations: Sequence[TokenEdit], output: Sequence[str]
) -> int:
    """Count the perturbations that the output undoes, by the annotator that suits it best.

    `clean` must have gold edits. A position is restored if the output changed it to the reference.
    """
    words = clean.source.split()
    source = apply_to_words(words, perturbations)
    if list(output) in (reference.split() for reference in clean.references):
        return len(perturbations)
    changed, counts = changed_blocks(source, output), []
    for gold in clean.gold or ():
        projection = project(words, gold, perturbations)
        wrong = changed_blocks(projection.reference, output)
        restored = (
            _touched(here, changed, reach=1) and not _touched(there, wrong, there[0] == there[1])
            for here, there in projection.spans
        )
        counts.append(sum(restored))
    return max(counts, default=0)


def kept_edits(
    words: Sequence[str],
    perturbations: Sequence[TokenEdit],
    outputs: tuple[Sequence[str], Sequence[str]],
    aligner: Aligner,
) -> tuple[int, int]:
    """Count the corrections away from the perturbations that survive the attack.

    `outputs` holds the output for the clean sentence and the output for the attacked one. Return
    the number of edits that both outputs make, and the number that the first makes.
    """
    before, after = (aligner.align(words, output) for output in outputs)
    others = [e for e in before if not _touched((e.start, e.end), perturbations, reach=1)]
    made = {(edit.start, edit.end, edit.words) for edit in after}
    return sum((edit.start, edit.end, edit.words) in made for edit in others), len(others)


def _touched(span: Span, blocks: Sequence[TokenEdit], reach: int) -> bool:
    """Tell whether a block overlaps the span. With `reach`, an adjacent block counts too."""
    start, end = span
    return any(b.start < end + reach and start - reach < b.end for b in blocks)
