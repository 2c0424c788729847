"""A network with its vocabulary: its files and its loss."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from gecp.plugin import FitJob
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.values import (
    EncoderDecoderConfig,
    FairseqConfig,
    Source,
    TransformerConfig,
)
from gecp_engine.engines import read_config
from gecp_torch.backbone import empty_encoder
from gecp_torch.batching import length_mask, pad_rows
from gecp_torch.encoder_decoder.building import backbone_name, build
from gecp_torch.encoder_decoder.fairseq import FairseqTransformer
from gecp_torch.encoder_decoder.hub import HubNetwork
from gecp_torch.encoder_decoder.network import Network
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.encoder_decoder.transformer import Transformer
from gecp_torch.pairs import Pair
from gecp_torch.weights import load_strictly

SubwordPair = tuple[Source, Sequence[int]]
"""A source, and the subwords to write for it up to the end token."""


def encode_pair(codec: Codec, pair: Pair) -> SubwordPair:
    return codec.sentence(pair.words), codec.target(pair.target)


def read_network(folder: Path, shape: TransformerConfig | None) -> Network:
    network: Network
    if shape:
        network = Transformer(shape, empty_encoder(folder) if shape.bert else None)
    elif (config := read_config(folder))["model_type"] == "fairseq":
        network = FairseqTransformer(FairseqConfig.model_validate(config))
    else:
        return HubNetwork.read(folder)
    load_strictly(network, folder / "model.safetensors")
    return network


@dataclass(frozen=True)
class EncoderDecoder:
    codec: Codec
    network: Network

    @classmethod
    def for_job(cls, job: FitJob, start: Path | None, marks: int = 0) -> "EncoderDecoder":
        """The generator in the folder `start`, or else a new one."""
        chosen = {"max_tokens": job.options.max_tokens, "beam": job.options.beam}
        if start:
            old = Codec.read(start, job.toolkit)
            codec = replace(old, description=old.description.model_copy(update=chosen))
            return cls(codec, read_network(start, old.description.shape))
        network, vocabulary = build(job, marks)
        description = EncoderDecoderConfig(
            backbone=backbone_name(job),
            shape=network.shape if isinstance(network, Transformer) else None,
            unknown=vocabulary.unknown,
            marks=marks,
            **chosen,
        )
        return cls(Codec(description, vocabulary, network.config()), network)

    def write(self, folder: Path) -> None:
        self.codec.write(folder)
        self.network.write(folder)

    def teacher(
        self, options: EncoderDecoderOptions, targets: Iterable[Sequence[str]]
    ) -> Callable[[Sequence[SubwordPair]], Tensor]:
        """Make the network ready to learn, and return the loss of a batch, per subword."""
        common = None
        if not self.network.prepare(options) and options.sampled_subwords:
            counts = Counter(
                piece for words in targets for piece in self.codec.vocabulary.encode(words)
            )
            common = {piece for piece, _ in counts.most_common(options.sampled_subwords)}
            common.update(
                self.codec.vocabulary.size + n for n in range(2 * self.codec.description.marks)
            )
        return lambda lessons: self._loss(lessons, common, options.label_smoothing)

    def _loss(
        self, lessons: Sequence[SubwordPair], common: set[int] | None, smoothing: float
    ) -> Tensor:
        network, device, end = self.network, self.network.device, self.codec.vocabulary.end
        first = self.codec.first
        sources, targets = zip(*lessons, strict=True)
        wanted, subset = pad_rows(targets, end, device), None
        if common is not None:
            used = common.union(*targets, *(source.ids for source in sources))
            subset = torch.tensor(sorted(used), device=device)
            wanted = torch.searchsorted(subset, wanted)
        tokens = pad_rows([[*first, *target[:-1]] for target in targets], end, device)
        log_probs = network.step(network.start(sources), tokens, subset)[:, len(first) - 1 :]
        likelihood = log_probs.gather(-1, wanted[..., None])[..., 0]
        if smoothing:
            likelihood = (1 - smoothing) * likelihood + smoothing * log_probs.mean(-1)
        return -likelihood[length_mask(targets, device)].mean()
