"""Training pairs as words and edits."""

import sys
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from gecp.plugin import FitJob, TokenEdit
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.text.edits import apply_to_words
from gecp_engine.chunking import Cost, shift_edits, split_into_chunks

Item = TypeVar("Item")


class Pair(NamedTuple):
    words: Sequence[str]
    edits: Sequence[TokenEdit]

    @property
    def target(self) -> list[str]:
        return apply_to_words(self.words, self.edits)

    def part(self, start: int, end: int) -> "Pair":
        """The words `start` to `end`, with the edits that begin at one of them."""
        last = len(self.words) - 1
        inside = [edit for edit in self.edits if start <= min(edit.start, last) < end]
        return Pair(self.words[start:end], shift_edits(inside, -start))


def word_pairs(job: FitJob) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each source, beside those of each of its distinct references."""
    words = job.toolkit.words
    for example in job.train:
        source = [*map(sys.intern, words(example.source, example.tokenized))]
        for reference in dict.fromkeys(example.references):
            yield source, [*map(sys.intern, words(reference, example.tokenized))]


def subsample_clean(
    items: list[Item], has_edits: Callable[[Item], object], job: FitJob
) -> list[Item]:
    """Drop error-free sentences beyond a share. Every other one has correct words to learn from."""
    share = job.options.clean_share
    clean = [item for item in items if not has_edits(item)]
    erroneous = [item for item in items if has_edits(item)]
    kept = len(clean) if share == 1 else round(len(erroneous) * share / (1 - share))
    if job.post_training or not erroneous or kept >= len(clean):
        return items
    log.info(
        f"{job.name}: keeping {kept:,} of the {len(clean):,} error-free sentences (clean_share)."
    )
    return erroneous + Random(job.seed).sample(clean, kept)


def training_pairs(job: FitJob, cost: Cost, limit: int) -> list[Pair]:
    """The job's pairs, aligned, thinned out, and in parts of at most `limit` subwords."""
    align = job.toolkit.aligner.align
    whole = [Pair(source, align(source, target)) for source, target in word_pairs(job)]
    pairs, too_long = [], 0
    for pair in subsample_clean(whole, lambda pair: pair.edits, job):
        inside = {i for edit in pair.edits for i in range(edit.start + 1, edit.end)}
        for start, end in split_into_chunks(pair.words, cost, limit, inside):
            part = pair if end - start == len(pair.words) else pair.part(start, end)
            if sum(map(cost, part.words)) <= limit and sum(map(cost, part.target)) <= 1.5 * limit:
                pairs.append(part)
            else:
                too_long += 1
    if too_long:
        log.warning(
            f"{job.name}: leaving out {too_long:,} stretch(es) whose edits do not fit into "
            f"{limit} subwords (max_tokens)."
        )
    if not pairs:
        raise GecpError(f"{job.train.name} has no sentences to train on. Give other data.")
    return pairs


def dev_subwords(job: FitJob, cost: Cost) -> int:
    """The size of what the core corrects after the stage."""
    words = job.toolkit.words
    return sum(2 + sum(map(cost, words(e.source, e.tokenized))) for e in job.dev or ())
