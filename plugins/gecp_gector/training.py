"""Builds a GECToR from a backbone, or reads one, and trains it."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional

from gecp.plugin import FitJob
from gecp_engine import Subwords
from gecp_gector.config import GectorConfig, GectorSubwords
from gecp_gector.labels import KEEP, UNKNOWN, Labels, fixed_labels
from gecp_gector.network import Network, read_network
from gecp_torch import Pair, Task, load_encoder, map_pairs, to_device

SCORING_PASSES = 2  # The rounds and thresholds on the dev set take this many forward passes.
_IGNORED = -100


def make_task(job: FitJob) -> Task[Pair]:
    network, options = read_network(job.start) if job.start else build_network(job), job.options
    labels = Labels(network.config.labels, network.config.verbs, job.toolkit.language)
    is_new = not network.config.imported
    encoder, heads = (options.new_rate, options.new_head_rate) if is_new else (1, options.head_rate)
    cold_epochs = options.cold_epochs if is_new and not job.post_training else 0

    def before_step(epochs: float) -> None:
        network.is_cold = epochs < cold_epochs

    return network.task(
        job,
        lambda batch: _loss(network, labels, batch),
        rate_factor=lambda name: encoder if name.startswith("encoder.") else heads,
        before_step=before_step,
        scoring_passes=SCORING_PASSES,
    )


def build_network(job: FitJob) -> Network:
    language = job.toolkit.language
    encoder, tokenizer, unknown, _ = load_encoder(job.backbone or language.backbones["encoder"])
    fixed, plain = fixed_labels(language), Subwords(tokenizer, unknown)
    counts = Counter(chain(*map_pairs(job, Labels(fixed, None, language).derive)))
    names = list(dict.fromkeys([*fixed, *(name for name, _ in counts.most_common())]))
    size = max(job.options.labels, len(fixed))
    counts[UNKNOWN] = sum(counts[name] for name in names[size:])
    config = GectorConfig(
        labels=names[:size],
        verbs=None,
        start=[] if plain.opening else plain.encode_text("$START"),  # XLNet opens with nothing.
        framed=True,
        max_length=128,
        unknown=unknown or 0,
        detections=2,
        incorrect=1,
        keep_bias=-0.9,  # The threshold then decides whether a word is kept.
        imported=False,
    )
    network = Network(config, GectorSubwords(tokenizer, config), encoder)
    # The heads start out predicting each class as often as it occurs.
    seen = torch.tensor([counts[name] + 1.0 for name in config.labels])
    errors = torch.stack([seen[0], seen[1:].sum()])
    for head, frequencies in ((network.label_head, seen), (network.detect_head, errors)):
        torch.nn.init.zeros_(head.weight)
        head.bias.data.copy_(frequencies.log())
    return network


def _loss(network: Network, labels: Labels, pairs: Sequence[Pair]) -> Tensor:
    """Sum the losses of both heads. An edit that has no label still trains the detection head."""
    names = [name for pair in pairs for name in labels.derive(pair.words, pair.target)]
    incorrect = network.config.incorrect
    other = _IGNORED if network.config.imported else labels.index[UNKNOWN]
    numbers = [labels.index.get(name, other) for name in names]
    errors = [1 - incorrect if name == KEEP else incorrect for name in names]
    heads = zip(network([pair.words for pair in pairs]), (numbers, errors), strict=True)
    losses = [
        functional.cross_entropy(logits, to_device(gold, logits.device), reduction="sum")
        for logits, gold in heads
    ]
    return torch.stack(losses).sum() / len(names)
