"""Trains by imitation: an expert says what to do with the source, or with the model's own draft."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional

from gecp.plugin import FitJob, apply_to_words, changed_blocks
from gecp_engine import GAP, Subwords, Words, writable_words
from gecp_levenshtein.actions import expert, with_placeholders, without
from gecp_levenshtein.network import LevenshteinConfig, Network, Source, read_network
from gecp_levenshtein.refining import iterate
from gecp_torch import Pair, PhraseHead, Task, load_masked_model, map_pairs, to_device

SCORING_PASSES = 1.8  # Refining the dev set takes as long as this many of training's passes.


def make_task(job: FitJob) -> Task[Pair]:
    network = read_network(job.start) if job.start else build_network(job)
    network.config.iterations = job.options.iterations

    def rate_factor(name: str) -> float:
        is_slow = PhraseHead.is_pretrained(name) or name.startswith("attention.")
        return 1.0 if is_slow else job.options.head_rate

    return network.task(
        job,
        lambda pairs: imitation_loss(network, pairs, job.options.roll_in),
        rate_factor=rate_factor,
        scoring_passes=SCORING_PASSES,
    )


def build_network(job: FitJob) -> Network:
    backbone = load_masked_model(job.backbone or job.toolkit.language.backbones["encoder"])
    subwords = Subwords(backbone.tokenizer, backbone.unknown, backbone.mask)
    written = Counter(word for b in chain(*map_pairs(job, changed_blocks)) for word in b.words)
    words = writable_words(written, subwords, job.toolkit, job.options.words)
    config = LevenshteinConfig(unknown=backbone.unknown, mask=backbone.mask, words=words)
    network = Network(config, subwords, backbone.encoder)
    network.fill.initialize(backbone, subwords, {(word,): n for word, n in written.items()})
    return network


def imitation_loss(network: Network, pairs: Sequence[Pair], roll_in: float) -> Tensor:
    """Each policy learns the expert's action, on the result of the expert's earlier ones."""
    drafts = [tuple(pair.words) for pair in pairs]
    sources = network.encode(drafts)
    if torch.rand(()) < roll_in:
        drafts = _own_drafts(network, sources)
    actions = [expert(draft, pair.target) for draft, pair in zip(drafts, pairs, strict=True)]
    kept = [without(draft, own.deleted) for draft, own in zip(drafts, actions, strict=True)]
    counts = [[*map(len, own.inserted)] for own in actions]

    logits = network.deletion_logits(sources, drafts)
    deleted = to_device([float(each) for own in actions for each in own.deleted], logits.device)
    loss = functional.binary_cross_entropy_with_logits(logits, deleted, reduction="sum")
    logits, _ = network.placeholder_logits(sources, kept)
    wanted = to_device([*chain(*counts)], logits.device)
    loss = loss + functional.cross_entropy(logits, wanted, reduction="sum")

    masked = [*map(with_placeholders, kept, counts)]
    if rows := [n for n, draft in enumerate(masked) if GAP in draft]:
        logits, replaced = network.fill_logits(
            [sources[n] for n in rows], [masked[n] for n in rows]
        )
        words = (word for own in actions for word in chain(*own.inserted))
        # No word can replace itself, so the model learns to write none there.
        fills = [() if new == old else (new,) for new, old in zip(words, replaced, strict=True)]
        loss = loss + network.fill.loss(logits, fills)
    return loss / len(deleted)


@torch.no_grad()
def _own_drafts(network: Network, sources: Sequence[Source]) -> list[Words]:
    sentences = [source.words for source in sources]
    drafts = map(apply_to_words, sentences, iterate(network, sources, sentences))
    return [
        tuple(draft) if 0 < sum(map(network.subwords.cost, draft)) <= network.capacity else words
        for words, draft in zip(sentences, drafts, strict=True)
    ]
