"""Turns pairs into tagged items, and computes their loss."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gecp.plugin import FitJob
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.network import Network
from gecp_tagger.tags import KEEP, Tag, TagSet
from gecp_torch import word_pairs

WORD_WEIGHT = 0.5  # The weight of choosing words in the loss. Finding errors has the weight 1.


class Item(NamedTuple):
    words: Sequence[str]
    tags: dict[int, Tag]


def tag_corpus(job: FitJob, tags: TagSet) -> list[Item]:
    return [Item(source, tags.tag(source, target)) for source, target in word_pairs(job)]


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


def batch_loss(network: Network, items: Sequence[Item]) -> Tensor:
    """Return the mean negative log-likelihood of the tags of a slot."""
    codec, index = network.codec, network.codec.vocabulary.index
    states = network.word_states([item.words for item in items], with_start=True)
    is_gold = torch.zeros(len(states), codec.tags.size, dtype=torch.bool)
    is_gold[:, KEEP] = True
    inserts = torch.zeros(len(states))
    replaced: list[tuple[int, int, str]] = []
    inserted: list[tuple[int, int]] = []
    offset = 0
    for item in items:
        for slot, tag in item.tags.items():
            row = offset + slot
            is_gold[row, KEEP] = False
            is_gold[row, list(tag.operations)] = True
            inserts[row] = tag.insertion is not None
            # A word outside the vocabulary still teaches that something is wrong here.
            if tag.replacement in index:
                replaced.append((row, index[tag.replacement], item.words[slot - 1]))
            if tag.insertion in index:
                inserted.append((row, index[tag.insertion]))
        offset += len(item.words) + 1

    device = states.device
    features = codec.slot_features([word for item in items for word in ("", *item.words)])
    operations = network.operation_logits(states, *features).log_softmax(-1)
    loss: Tensor = -operations.masked_fill(~is_gold.to(device), -torch.inf).logsumexp(-1).sum()
    loss += functional.binary_cross_entropy_with_logits(
        network.inserts(states)[:, 0].float(), inserts.to(device), reduction="sum"
    )
    if replaced:
        rows, wanted, old = zip(*replaced, strict=True)
        logits = network.replacement_logits(states[list(rows)], codec.vocabulary.distances(old))
        loss += _word_loss(logits, wanted)
    if inserted:
        rows, wanted = zip(*inserted, strict=True)
        loss += _word_loss(network.insertion_logits(states[list(rows)]), wanted)
    return loss / len(states)


def _word_loss(logits: Tensor, wanted: Sequence[int]) -> Tensor:
    targets = torch.tensor(wanted, device=logits.device)
    return WORD_WEIGHT * functional.cross_entropy(logits, targets, reduction="sum")
