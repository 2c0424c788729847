"""What became of the attacked positions (Algorithm 2 of the CSA paper), and of the other edits."""

from collections.abc import Sequence

from gecp.corpora.corpus import Example
from gecp.evaluation.attacks.projection import Span, project
from gecp.text.alignment import changed_blocks
from gecp.text.edits import TokenEdit, apply_to_words
from gecp.text.protocols import Aligner


def count_restored(
    clean: Example, perturbations: Sequence[TokenEdit], output: Sequence[str]
) -> int:
    """How many of the perturbations the output undoes, by the annotator that suits it best.

    `clean` has gold edits. A position is restored if the output has changed it, to the reference.
    """
    words = clean.source.split()
    source = apply_to_words(words, perturbations)
    if list(output) in (reference.split() for reference in clean.references):
        return len(perturbations)
    changed, counts = changed_blocks(source, output), []
    for gold in clean.gold or ():
        projection = project(words, gold, perturbations)
        wrong = changed_blocks(projection.reference, output)
        counts.append(
            sum(
                _touched(here, changed, reach=1)
                and not _touched(there, wrong, there[0] == there[1])
                for here, there in projection.spans
            )
        )
    return max(counts, default=0)


def kept_edits(
    words: Sequence[str],
    perturbations: Sequence[TokenEdit],
    outputs: tuple[Sequence[str], Sequence[str]],
    aligner: Aligner,
) -> tuple[int, int]:
    """Of the edits of the clean sentence, away from the perturbations: how many the output for
    the attacked one has too, and how many there are."""
    before, after = (aligner.align(words, output) for output in outputs)
    others = [e for e in before if not _touched((e.start, e.end), perturbations, reach=1)]
    made = {(edit.start, edit.end, edit.words) for edit in after}
    return sum((edit.start, edit.end, edit.words) in made for edit in others), len(others)


def _touched(span: Span, blocks: Sequence[TokenEdit], reach: int) -> bool:
    """With `reach`, a block that only borders on it counts too."""
    start, end = span
    return any(b.start < end + reach and start - reach < b.end for b in blocks)
