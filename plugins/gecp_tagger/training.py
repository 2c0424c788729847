"""Builds a tagger from a backbone, or reads one, and trains it."""

from collections import Counter

from gecp.plugin import FitJob
from gecp_engine import Subwords, writable_words
from gecp_tagger.codec import TaggerCodec, TaggerConfig
from gecp_tagger.items import Item, in_windows, tag_corpus
from gecp_tagger.loss import batch_loss
from gecp_tagger.network import Network
from gecp_tagger.tags import TagSet
from gecp_tagger.vocabulary import Vocabulary
from gecp_torch import Task, load_masked_model, subsample_clean

SCORING_PASSES = 2.4  # The rounds and thresholds on the dev set take this many forward passes.


def make_task(job: FitJob) -> Task[Item]:
    options = job.options
    if job.start:
        network = Network.load(job.start, TaggerCodec.read(job.start, job.toolkit))
        items = tag_corpus(job, network.codec.tags)
    else:
        network, items = build_network(job)
    network.config.rounds = options.rounds
    network.prepare(options.trained_layers, options.dropout)

    def select(tagged: list[Item], shard: FitJob) -> list[Item]:
        return [*in_windows(subsample_clean(tagged, lambda item: item.tags, shard), network.codec)]

    return Task(
        network=network,
        items=select(items, job),
        prepare=lambda shard: select(tag_corpus(shard, network.codec.tags), shard),
        length=lambda item: network.subwords.length(item.words),
        loss=lambda batch: batch_loss(network, batch, options.draft_share),
        save=network.write,
        cost=network.subwords.cost,
        scoring_passes=SCORING_PASSES,
        rate_factor=lambda name: options.head_rate if network.is_new(name) else 1.0,
    )


def build_network(job: FitJob) -> tuple[Network, list[Item]]:
    """Build a new tagger that can write the words in the job's edits, and tag the corpus."""
    toolkit = job.toolkit
    name = job.backbone or toolkit.language.backbones["encoder"]
    backbone = load_masked_model(name)
    config = TaggerConfig(
        backbone=name,
        transforms=list(toolkit.language.transforms()),
        unknown=backbone.unknown,
        rounds=job.options.rounds,
        mask=backbone.mask if job.options.phrases else None,
    )
    tags = TagSet(toolkit, config.transforms, config.phrases)
    items = tag_corpus(job, tags)
    used = [tag for item in items for tag in item.tags.values()]
    replaced = Counter(tag.replacement for tag in used if tag.replacement)
    inserted = Counter(word for tag in used for word in tag.insertion)

    subwords = Subwords(backbone.tokenizer, config.unknown, config.mask)
    words = writable_words(replaced + inserted, subwords, toolkit, job.options.words)
    vocabulary = Vocabulary(words, toolkit.language.spelling)
    codec = TaggerCodec(config, tags, subwords, vocabulary, backbone.encoder.config.to_dict())
    network = Network(config, subwords, backbone.encoder, codec)
    network.build_table()
    for head, counts in ((network.replacement, replaced), (network.insertion, inserted)):
        # The backbone knows how to fill a gap, so the counts matter less there.
        prior = 0.25 if config.phrases and head is network.insertion else 0.5
        head.start_from(backbone, codec.pieces(), [counts[word] for word in words], prior)
    return network, items
