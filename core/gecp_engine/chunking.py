"""Splits sentences into chunks that fit a network, and tags them chunk by chunk."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from gecp.plugin import TokenEdit
from gecp_engine.batching import Batching
from gecp_engine.sentence_cache import SentenceCache

Tag = TypeVar("Tag")
Words = tuple[str, ...]
"""The words of a sentence or of a chunk."""
Cost = Callable[[str], int]
"""A function that returns the number of subwords in a word."""


def split_into_chunks(
    words: Sequence[str], cost: Cost, limit: int, inside: Collection[int] = ()
) -> Iterator[tuple[int, int]]:
    """Yield ranges of words with at most `limit` subwords each. A range ends after punctuation
    where that is possible. It never ends before an index in `inside`, even if it then exceeds
    the limit."""
    start = 0
    while start < len(words):
        end, total = start + 1, cost(words[start])
        while end < len(words) and (total := total + cost(words[end])) <= limit:
            end += 1
        if end < len(words):
            free = [cut for cut in range(end, start, -1) if cut not in inside]
            pauses = [c for c in free if 2 * c > start + end and not words[c - 1][-1].isalnum()]
            end = (pauses or free or [end])[0]
        while end in inside:
            end += 1
        yield start, end
        start = end


def shift_edits(edits: Iterable[TokenEdit], by: int) -> list[TokenEdit]:
    """Move edits from a chunk's word indices to those of its sentence.

    Args:
        edits: Edits whose indices count from the start of the chunk.
        by: The index of the chunk's first word in the sentence.

    Returns:
        The moved edits.

    Example:
        >>> [(edit.start, edit.end) for edit in shift_edits([TokenEdit(1, 2, ("goes",))], 10)]
        [(11, 12)]
    """
    return [replace(edit, start=edit.start + by, end=edit.end + by) for edit in edits]


@dataclass(frozen=True)
class Chunk(Generic[Tag]):
    """As much of a sentence as a network can read at once, with the network's output for it."""

    start: int
    """The index of the chunk's first word in its sentence."""
    words: Words
    tags: list[Tag]


class ChunkTagger(Generic[Tag]):
    """Runs a network over sentences of any length, with chunking, batching and a cache.

    Args:
        tag_batch: Takes a batch of chunks, and returns the list of tags for each.
        cost: Returns the number of subwords in a word.
        limit: The most subwords in a chunk.
        batching: How the engine batches its input.

    Example:
        >>> lengths = lambda batch: [[len(word) for word in words] for words in batch]
        >>> tagger = ChunkTagger(lengths, cost=lambda word: 1, limit=2, batching=Batching(64))
        >>> [chunk.tags for chunk in tagger.tag([("She", "go", "home")])[0]]
        [[3, 2], [4]]
    """

    def __init__(
        self,
        tag_batch: Callable[[Sequence[Words]], Sequence[list[Tag]]],
        cost: Cost,
        limit: int,
        batching: Batching,
    ) -> None:
        self._tag_batch, self._cost, self._limit, self._batching = tag_batch, cost, limit, batching
        self.cache: SentenceCache[Words, list[Tag]] = SentenceCache()

    def tag(self, sentences: Iterable[Words], size: int | None = None) -> list[list[Chunk[Tag]]]:
        """Return the tagged chunks of each sentence. `size` fixes the chunks in a batch."""

        def compute(texts: list[Words]) -> list[list[Tag]]:
            lengths = [sum(map(self._cost, words)) for words in texts]
            return self._batching.map(
                lambda batch: self._tag_batch([texts[i] for i in batch]), lengths, size
            )

        split = [
            [(start, s[start:end]) for start, end in split_into_chunks(s, self._cost, self._limit)]
            for s in sentences
        ]
        tags = iter(self.cache.get_or_compute([w for row in split for _, w in row], compute))
        return [[Chunk(start, words, next(tags)) for start, words in row] for row in split]
