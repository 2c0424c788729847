"""Builds a PIE model from a backbone, or reads one, and trains it."""

from collections import Counter
from itertools import chain

from gecp import GecpError
from gecp.plugin import FitJob, changed_blocks
from gecp_engine import Subwords, Words
from gecp_pie.edits import APPEND, REPLACE, EditSet, choose_suffixes
from gecp_pie.network import Network, PieConfig, read_network
from gecp_pie.streams import has_positions
from gecp_torch import Pair, PhraseHead, Task, load_masked_model, map_pairs

SCORING_PASSES = 2.2  # The rounds and thresholds on the dev set take this many forward passes.


def make_task(job: FitJob) -> Task[Pair]:
    network = read_network(job.start) if job.start else build_network(job)
    network.config.rounds = job.options.rounds
    return network.task(
        job,
        network.loss,
        rate_factor=lambda name: 1.0 if PhraseHead.is_pretrained(name) else job.options.head_rate,
        scoring_passes=SCORING_PASSES,
    )


def build_network(job: FitJob) -> Network:
    backbone = load_masked_model(job.backbone or job.toolkit.language.backbones["encoder"])
    if not has_positions(backbone.encoder):
        raise GecpError(
            f"PIE needs absolute positions, which {backbone.name} lacks. "
            "Give a --backbone such as BERT or RoBERTa."
        )
    blocks = [*chain(*map_pairs(job, _blocks))]
    single = ((old[0], new[0]) for old, new in blocks if len(old) == len(new) == 1)
    suffixes = choose_suffixes(single, job.options.suffixes)
    # A first pass allows every phrase that is written as a whole, and counts those that are used.
    draft = EditSet(suffixes, {new for _, new in blocks})
    used = Counter(edit for block in blocks for edit in draft.derive(*block) if edit.phrase)
    counts = {
        operation: Counter({e.phrase: n for e, n in used.items() if e.operation == operation})
        for operation in (APPEND, REPLACE)
    }
    commonest = (counts[APPEND] + counts[REPLACE]).most_common(job.options.phrases)
    phrases = [phrase for phrase, _ in commonest]
    config = PieConfig(
        unknown=backbone.unknown, mask=backbone.mask, phrases=phrases, suffixes=suffixes
    )
    network = Network(config, Subwords(backbone.tokenizer, backbone.unknown), backbone.encoder)
    network.appended.initialize(backbone, network.subwords, counts[APPEND])
    network.replacing.initialize(backbone, network.subwords, counts[REPLACE])
    return network


def _blocks(source: list[str], target: list[str]) -> list[tuple[Words, Words]]:
    """Return the old and the new words of each changed span."""
    return [(tuple(source[b.start : b.end]), b.words) for b in changed_blocks(source, target)]
