"""Builds a new network and its vocabulary, from a backbone or from random weights."""

from typing import Any

import torch
from torch import Tensor

from gecp.plugin import FitJob
from gecp.system.errors import GecpError
from gecp_engine.decoding.values import TransformerConfig
from gecp_engine.decoding.vocabulary import Vocabulary
from gecp_torch.backbone import is_encoder_decoder, load_encoder_decoder, load_masked_model
from gecp_torch.encoder_decoder.hub import HubNetwork
from gecp_torch.encoder_decoder.network import Network
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.encoder_decoder.transformer import SIZES, Transformer
from gecp_torch.pairs import word_pairs


def backbone_name(job: FitJob) -> str | None:
    """Return the user's backbone, or else the language's default for the kind of network."""
    backbones = job.toolkit.language.backbones
    if job.options.network == "transformer":
        return None
    has_pretrained = job.options.network == "pretrained" and "encoder-decoder" in backbones
    return job.backbone or backbones["encoder-decoder" if has_pretrained else "encoder"]


def build(job: FitJob, marks: int) -> tuple[Network, Vocabulary]:
    """Build a network that also reads and writes `marks` pairs of span marks."""
    network, vocabulary = _build(job, marks)
    if isinstance(network, Transformer) and network.copier:
        words = (vocabulary.word([piece]) for piece in range(vocabulary.size))
        spelling = job.toolkit.language.spelling
        network.copier.learn_spellings([spelling(word) if word else "" for word in words])
    return network, vocabulary


def _build(job: FitJob, marks: int) -> tuple[Network, Vocabulary]:
    options: EncoderDecoderOptions = job.options
    name, spaced = backbone_name(job), job.toolkit.language.spaced
    copying, dimensions = bool(options.copying), SIZES[options.size]
    if name is None:
        words = (word for source, target in word_pairs(job) for word in (*source, *target))
        vocabulary = Vocabulary.learn(words, options.subwords, spaced)
        size = vocabulary.size + 2 * marks
        shape = TransformerConfig(bert=None, copying=copying, subwords=size, **dimensions)
        return Transformer(shape), vocabulary

    if is_encoder_decoder(name):
        if options.network == "bert-fuse" or options.copying:
            raise GecpError(
                f"{name} has a decoder of its own, so it takes neither bert-fuse nor copying. "
                "Give --backbone a BERT-like encoder."
            )
        model, tokenizer, unknown, _ = load_encoder_decoder(name)
        vocabulary = Vocabulary(tokenizer, unknown, spaced)
        _add_marks(model, vocabulary, marks)
        return HubNetwork(model), vocabulary

    backbone = load_masked_model(name)
    bert, vocabulary = backbone.encoder, Vocabulary(backbone.tokenizer, backbone.unknown, spaced)
    _add_marks(bert, vocabulary, marks)
    size = bert.get_input_embeddings().num_embeddings
    if options.network == "bert-fuse":
        shape = TransformerConfig(bert="fused", copying=copying, subwords=size, **dimensions)
        return Transformer(shape, bert), vocabulary
    shape = TransformerConfig(
        bert="encoder",
        copying=options.copying is not False,
        subwords=size,
        width=bert.config.hidden_size,
        heads=bert.config.num_attention_heads,
        inner=2 * bert.config.hidden_size,
        encoders=0,
        decoders=options.decoder_layers,
    )
    network = Transformer(shape, bert)
    network.start_from(backbone)
    return network, vocabulary


@torch.no_grad()
def _add_marks(model: Any, vocabulary: Vocabulary, pairs: int) -> None:
    """Add embeddings for the span marks. Embeddings may stay frozen, so each mark starts with a
    meaning: a bracket's embedding, plus a random vector that the mark shares with its partner."""
    first, last = vocabulary.size, vocabulary.size + 2 * pairs
    if last > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(last, mean_resizing=False)
    modules = {model.get_input_embeddings(), model.get_output_embeddings()} - {None}
    tables: list[Tensor] = list({m.weight.data_ptr(): m.weight for m in modules}.values())
    numbers = torch.randn(pairs, 1, tables[0].shape[1])
    for table in tables:
        mean, spread = table[:first].mean(0), table[:first].std(0)
        brackets = table[[vocabulary.pieces(bracket)[-1] for bracket in "[]"]] - mean
        table[first:last] = mean + 0.75 * (brackets + spread * numbers).flatten(0, 1)
