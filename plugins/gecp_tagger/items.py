"""Turns pairs into tagged items."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gecp.plugin import FitJob
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.tags import Tag, TagSet
from gecp_torch import map_pairs


class Item(NamedTuple):
    words: Sequence[str]
    tags: dict[int, Tag]
    target: Sequence[str] | None = None
    """The corrected words, unless the item is only a window of a sentence."""


def tag_corpus(job: FitJob, tags: TagSet) -> list[Item]:
    return map_pairs(job, lambda source, target: Item(source, tags.tag(source, target), target))


def in_windows(items: Sequence[Item], codec: TaggerCodec) -> Iterator[Item]:
    """Split each sentence that is too long for the encoder into several items."""
    for item in items:
        windows = list(codec.windows(len(item.words)))
        if len(windows) < 2:
            yield item
            continue
        for window in windows:
            slots = range(window.start + bool(window.start), window.end + 1)
            tags = {slot - window.start: item.tags[slot] for slot in slots if slot in item.tags}
            yield Item(item.words[window.start : window.end], tags)
