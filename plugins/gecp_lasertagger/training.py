"""Builds a LaserTagger from a backbone, or reads one, and trains it."""

from collections import Counter

from gecp.plugin import FitJob, log
from gecp_engine import Subwords, Words
from gecp_lasertagger.network import LaserTaggerConfig, Network, read_network
from gecp_lasertagger.tags import DELETE_AND_ADD, KEEP_AND_ADD, Tag, derive_tags
from gecp_torch import Pair, PhraseHead, Task, load_masked_model, map_pairs


def make_task(job: FitJob) -> Task[Pair]:
    network = read_network(job.start) if job.start else build_network(job)
    network.config.rounds = job.options.rounds

    def rate_factor(name: str) -> float:
        is_slow = PhraseHead.is_pretrained(name) or name.startswith("decoder.")
        return 1.0 if is_slow else job.options.head_rate

    passes = 1.3 + 0.7 * (job.options.rounds > 1)
    return network.task(job, network.loss, rate_factor=rate_factor, scoring_passes=passes)


def build_network(job: FitJob) -> Network:
    backbone = load_masked_model(job.backbone or job.toolkit.language.backbones["encoder"])
    subwords = Subwords(backbone.tokenizer, backbone.unknown)
    added = map_pairs(job, lambda *pair: [tag for tag in derive_tags(*pair) if tag.phrase])
    config = LaserTaggerConfig(
        unknown=backbone.unknown,
        phrases=choose_phrases(added, job.options.phrases),
        autoregressive=job.options.decoder == "autoregressive",
    )
    known = set(config.phrases)
    covered = sum(all(tag.phrase in known for tag in tags) for tags in added) / len(added)
    log.info(f"{job.name}: {len(known):,} phrases can express {covered:.0%} of the pairs.")
    network = Network(config, subwords, backbone.encoder)
    for kind, head in ((KEEP_AND_ADD, network.inserted), (DELETE_AND_ADD, network.replacing)):
        counts = Counter(tag.phrase for tags in added for tag in tags if tag.kind == kind)
        head.initialize(backbone, subwords, counts)
    return network


def choose_phrases(added: list[list[Tag]], size: int) -> list[Words]:
    """Take the phrases that the most pairs need, which is the paper's heuristic for coverage."""
    needed = Counter(phrase for tags in added for phrase in dict.fromkeys(t.phrase for t in tags))
    return [phrase for phrase, _ in needed.most_common(size)]
