"""The loss of a batch, and of the tagger's own half-corrected drafts of it."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil

import torch
from torch import Tensor
from torch.nn import functional

from gecp_engine import GAP, Draft
from gecp_tagger.extents import MAX_INSERTED, count_logits, length_logits
from gecp_tagger.gaps import tentative_edits
from gecp_tagger.heads import Slots
from gecp_tagger.items import Item
from gecp_tagger.network import Network
from gecp_tagger.proposals import propose_everywhere
from gecp_tagger.tags import KEEP, SWAP
from gecp_torch import to_device

WORD_WEIGHT = 0.5  # The weight of choosing words and extents. Finding errors has the weight 1.
DRAFT_THRESHOLD = 0.3  # Drafts are made at a low threshold, so that they hold mistakes to undo.
MIN_DRAFT_BATCH = 0.4  # A smaller share of a batch is slow, so fewer steps get drafts instead.


def batch_loss(network: Network, items: Sequence[Item], draft_share: float) -> Tensor:
    """Return the negative log-likelihood of the tags, for each slot of the batch."""
    loss, outputs = _loss(network, items)
    share = max(draft_share, MIN_DRAFT_BATCH)
    if draft_share and torch.rand(()) < draft_share / share:
        # Only a step with drafts has to wait for the device.
        slots = Slots(outputs[0], *(part.detach().cpu().numpy() for part in outputs[1:]))
        drafts = _drafts(network, items, slots, ceil(share * len(items)))
        loss = loss + _loss(network, drafts)[0] if drafts else loss
    return loss / len(outputs[0])


def _drafts(network: Network, items: Sequence[Item], slots: Slots, count: int) -> list[Item]:
    """Apply the tagger's own edits, and tag what is left to do. Drafts with gaps come first."""
    codec, texts = network.codec, [tuple(item.words) for item in items]
    proposed = propose_everywhere(codec, network.best_words, texts, slots, DRAFT_THRESHOLD / 2)
    drafts = []
    for item, words, proposals in zip(items, texts, proposed, strict=True):
        draft = Draft(words)
        changed = draft.revise(tentative_edits(proposals, DRAFT_THRESHOLD))
        if changed and item.target and len(draft.words) <= codec.window_size:
            drafts.append((draft.words, item.target))
    drafts.sort(key=lambda pair: GAP not in pair[0])
    return [Item(words, codec.tags.tag(words, target)) for words, target in drafts[:count]]


def _loss(network: Network, items: Sequence[Item]) -> tuple[Tensor, tuple[Tensor, ...]]:
    """Return the summed loss, and the network's output as the fields of `Slots`."""
    states = network.word_states([item.words for item in items], with_start=True)
    words = [word for item in items for word in ("", *item.words)]
    is_gold = torch.zeros(len(states), network.codec.tags.size, dtype=torch.bool)
    is_gold[:, KEEP] = True
    is_missing = torch.zeros(len(states))
    for first, item in _with_offsets(items):
        for slot, tag in item.tags.items():
            is_gold[first + slot, KEEP] = False
            is_gold[first + slot, list(tag.operations)] = True
            is_missing[first + slot] = bool(tag.insertion)

    device, features = states.device, network.codec.slot_features(words)
    operations = network.operation_logits(states, *features).log_softmax(-1)
    inserts, extents = network.inserts(states)[:, 0].float(), network.slot_extents(states)
    loss = -operations.masked_fill(~to_device(is_gold, device), -torch.inf).logsumexp(-1).sum()
    loss += functional.binary_cross_entropy_with_logits(
        inserts, to_device(is_missing, device), reduction="sum"
    )
    choices = [*_word_choices(network, items, states, words)]
    if network.config.phrases:
        choices += _extent_choices(items, extents)
    for logits, wanted in choices:
        targets = to_device(wanted, device)
        loss += WORD_WEIGHT * functional.cross_entropy(logits, targets, reduction="sum")
    return loss, (states, inserts.sigmoid(), operations.exp(), extents)


def _word_choices(
    network: Network, items: Sequence[Item], states: Tensor, words: Sequence[str]
) -> Iterator[tuple[Tensor, list[int]]]:
    """Yield the logits and the right words of the replacements, and then of the insertions.

    A word outside the vocabulary is left out. Its tag still teaches that something is wrong there.
    """
    vocabulary = network.codec.vocabulary
    replaced: dict[int, int] = {}
    inserted: dict[int, int] = {}
    for first, item in _with_offsets(items):
        for slot, tag in item.tags.items():
            if tag.replacement in vocabulary.index:
                chosen = inserted if words[first + slot] == GAP else replaced
                chosen[first + slot] = vocabulary.index[tag.replacement]
            if (
                not network.config.phrases
                and tag.insertion
                and tag.insertion[0] in vocabulary.index
            ):
                inserted[first + slot] = vocabulary.index[tag.insertion[0]]
    if replaced:
        distances = vocabulary.distances([words[row] for row in replaced])
        yield network.replacement_logits(_rows(states, replaced), distances), [*replaced.values()]
    if inserted:
        yield network.insertion_logits(_rows(states, inserted)), [*inserted.values()]


def _extent_choices(items: Sequence[Item], extents: Tensor) -> Iterator[tuple[Tensor, list[int]]]:
    """Yield the logits and the right answers for the lengths of moved and of missing phrases."""
    counts = {}
    for first, item in _with_offsets(items):
        for slot, tag in item.tags.items():
            if tag.insertion:
                counts[first + slot] = min(len(tag.insertion), MAX_INSERTED) - 1
            left, right = tag.lengths
            if SWAP in tag.operations and left <= slot <= len(item.words) - right:
                own = extents[first : first + len(item.words) + 1]
                for side, length in enumerate(tag.lengths):
                    yield length_logits(own, slot, side)[None], [length - 1]
    if counts:
        yield count_logits(_rows(extents, counts)), [*counts.values()]


def _rows(values: Tensor, numbers: Iterable[int]) -> Tensor:
    return values[to_device([*numbers], values.device)]


def _with_offsets(items: Sequence[Item]) -> Iterator[tuple[int, Item]]:
    """Yield each item with the row of its first slot in the batch."""
    first = 0
    for item in items:
        yield first, item
        first += len(item.words) + 1
