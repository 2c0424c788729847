"""Turns a job's corpus into training pairs of words and edits."""

import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from random import Random
from typing import NamedTuple, TypeVar

from gecp.corpora.corpus import Example
from gecp.plugin import FitJob, TokenEdit, Toolkit
from gecp.system.console import log
from gecp.text.edits import apply_to_words
from gecp_engine.chunking import Cost, shift_edits, split_into_chunks

Item = TypeVar("Item")


class Pair(NamedTuple):
    """A source with the edits that correct it.

    Example:
        >>> Pair(["She", "go"], [TokenEdit(1, 2, ("goes",))]).target
        ['She', 'goes']
    """

    words: Sequence[str]
    edits: Sequence[TokenEdit]

    @property
    def target(self) -> list[str]:
        """The words after the edits."""
        return apply_to_words(self.words, self.edits)

    def chunk(self, start: int, end: int) -> "Pair":
        """Return the words `start` to `end`, with the edits that begin at one of them."""
        last = len(self.words) - 1
        inside = [edit for edit in self.edits if start <= min(edit.start, last) < end]
        return Pair(self.words[start:end], shift_edits(inside, -start))


def word_pairs(job: FitJob) -> Iterator[tuple[list[str], list[str]]]:
    """Tokenize a job's training corpus into pairs.

    Args:
        job: The stage, which gives the corpus and the toolkit.

    Yields:
        The words of a source and the words of a reference, once for each distinct reference.

    Example:
        ```python
        edits = [job.toolkit.aligner.align(source, target) for source, target in word_pairs(job)]
        ```
    """
    return (pair for example in job.train for pair in _tokenized(example, job.toolkit))


def map_pairs(job: FitJob, convert: Callable[[list[str], list[str]], Item]) -> list[Item]:
    """Convert each of a job's `word_pairs`. The ranks divide the work, and each gets all results.

    Args:
        job: The stage, which gives the corpus, the toolkit and the ranks.
        convert: Takes the words of a source and of a reference.

    Returns:
        The results, in the order of the corpus.

    Example:
        ```python
        edits = map_pairs(job, job.toolkit.aligner.align)
        ```
    """
    examples = islice(job.train, job.ranks.rank, None, job.ranks.size)
    own = [[convert(*pair) for pair in _tokenized(e, job.toolkit)] for e in examples]
    by_example = chain.from_iterable(zip_longest(*job.ranks.gather(own)))
    return [item for items in by_example for item in items or ()]


def _tokenized(example: Example, toolkit: Toolkit) -> Iterator[tuple[list[str], list[str]]]:
    source = [*map(sys.intern, toolkit.words(example.source, example.tokenized))]
    for reference in dict.fromkeys(example.references):
        yield source, [*map(sys.intern, toolkit.words(reference, example.tokenized))]


def subsample_clean(
    items: list[Item], has_edits: Callable[[Item], object], job: FitJob
) -> list[Item]:
    """Drop the error-free sentences beyond `clean_share`.

    They teach little, since every other sentence has correct words too. Post-training keeps them
    all.

    Args:
        items: The training items.
        has_edits: Returns a true value for an item that has an error.
        job: The stage, which gives the share and the seed.

    Returns:
        The items to train on.

    Example:
        ```python
        pairs = subsample_clean(list(word_pairs(job)), lambda pair: pair[0] != pair[1], job)
        ```
    """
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
    """Align a job's corpus, subsample its error-free sentences, and split long ones.

    Args:
        job: The stage to train.
        cost: Returns the number of subwords in a word.
        limit: The most subwords in a source.

    Returns:
        The pairs to train on.

    Example:
        ```python
        pairs = training_pairs(job, network.subwords.cost, network.limit)
        ```
    """
    align = job.toolkit.aligner.align
    whole = map_pairs(job, lambda source, target: Pair(source, align(source, target)))
    pairs, too_long = [], 0
    for pair in subsample_clean(whole, lambda pair: pair.edits, job):
        inside = {i for edit in pair.edits for i in range(edit.start + 1, edit.end)}
        for start, end in split_into_chunks(pair.words, cost, limit, inside):
            chunk = pair if end - start == len(pair.words) else pair.chunk(start, end)
            if sum(map(cost, chunk.words)) <= limit and sum(map(cost, chunk.target)) <= 1.5 * limit:
                pairs.append(chunk)
            else:
                too_long += 1
    if too_long:
        log.warning(
            f"{job.name}: leaving out {too_long:,} stretch(es) whose edits do not fit into "
            f"{limit} subwords (max_tokens)."
        )
    return pairs
