"""An encoder-decoder in training: its network, its vocabulary, its files and its loss."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from gecp.plugin import FitJob, Toolkit
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.rewriter import Rewriter
from gecp_engine.decoding.text_vocabulary import TextVocabulary
from gecp_engine.decoding.values import (
    EncoderDecoderConfig,
    FairseqConfig,
    Source,
    TransformerConfig,
)
from gecp_engine.engines import read_config, resolve_engine
from gecp_torch.backbone import empty_encoder
from gecp_torch.batching import length_mask, pad_rows, to_device
from gecp_torch.encoder_decoder.building import backbone_name, build
from gecp_torch.encoder_decoder.fairseq import FairseqTransformer
from gecp_torch.encoder_decoder.hub import HubNetwork
from gecp_torch.encoder_decoder.network import Network
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.encoder_decoder.runner import TorchRunner
from gecp_torch.encoder_decoder.transformer import Transformer
from gecp_torch.pairs import Pair
from gecp_torch.weights import load_strictly

SubwordPair = tuple[Source, Sequence[int]]
"""A source, and the subwords that the decoder should write for it, up to the end token."""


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
    """A network with its codec.

    Example:
        ```python
        model = EncoderDecoder.for_job(job, job.start)
        loss = model.prepare_loss(job.options, (pair.target for pair in pairs))
        loss([model.encode(pair) for pair in pairs[:8]]).backward()
        ```
    """

    codec: Codec
    network: Network

    @classmethod
    def for_job(
        cls, job: FitJob, start: Path | None, marks: int = 0, context: bool = False
    ) -> "EncoderDecoder":
        """Read the model that a stage starts from, or build a new one.

        Args:
            job: The stage. Its options must inherit `EncoderDecoderOptions`.
            start: The folder of the model to go on from, if there is one.
            marks: The number of pairs of span marks that a new model gets.
            context: Whether a new model's decoder reads the text between the marked spans.

        Returns:
            The model.
        """
        chosen = {"max_tokens": job.options.max_tokens, "beam": job.options.beam}
        if start:
            old = Codec.read(start, job.toolkit)
            codec = replace(old, config=old.config.model_copy(update=chosen))
            return cls(codec, read_network(start, old.config.shape))
        network, vocabulary = build(job, marks)
        config = EncoderDecoderConfig(
            backbone=backbone_name(job),
            shape=network.shape if isinstance(network, Transformer) else None,
            unknown=vocabulary.unknown,
            marks=marks,
            context=context,
            **chosen,
        )
        return cls(Codec(config, vocabulary, network.config()), network)

    @classmethod
    def imported(
        cls, network: Network, tokenizer: Tokenizer, toolkit: Toolkit, **fields: Any
    ) -> "EncoderDecoder":
        """Wrap a network that another toolkit has trained.

        Args:
            network: The network, with its weights.
            tokenizer: Its tokenizer.
            toolkit: The toolkit of the import.
            **fields: The `backbone`, `unknown`, `spacing`, `max_tokens` and any `prefix` for
                `generator.json`.

        Returns:
            The model, which `write` saves as a `seq2seq` checkpoint.
        """
        vocabulary = TextVocabulary(tokenizer, fields["unknown"], toolkit, fields["spacing"])
        config = EncoderDecoderConfig(shape=None, marks=0, beam=1, **fields)
        return cls(Codec(config, vocabulary, network.config()), network)

    @property
    def encoder(self) -> Any:
        """The BERT-like backbone that serves as the network's encoder, or None."""
        shape = self.codec.config.shape
        return self.network.bert if shape and shape.bert == "encoder" else None

    def encode(self, pair: Pair) -> SubwordPair:
        """Encode a whole sentence and its correction, for the loss."""
        return self.codec.encode_source(pair.words), self.codec.encode_target(pair.target)

    def rewriter(self, toolkit: Toolkit, engine: str, name: str) -> Rewriter:
        """Return a predictor that runs the network in torch. It cannot be trained afterwards.

        Args:
            toolkit: The toolkit that `Model.load` was given.
            engine: The engine that `Model.load` was given.
            name: What to call the network in messages.

        Returns:
            The predictor.
        """
        runner = TorchRunner(self.network, resolve_engine(engine, name))
        return Rewriter(self.codec, runner, toolkit)

    def write(self, folder: Path) -> None:
        """Write the model's files into a folder."""
        self.codec.write(folder)
        self.network.write(folder)

    def prepare_loss(
        self, options: EncoderDecoderOptions, targets: Iterable[Sequence[str]]
    ) -> Callable[[Sequence[SubwordPair]], Tensor]:
        """Freeze what is not trained, and choose the subwords of the sampled softmax.

        Args:
            options: The settings of the stage.
            targets: The words of every training target.

        Returns:
            A function that gives the mean loss per subword of a batch, with teacher forcing.
        """
        common = None
        if not self.network.prepare(options) and options.sampled_subwords:
            vocabulary = self.codec.vocabulary
            counts = Counter(piece for words in targets for piece in vocabulary.encode(words))
            common = {piece for piece, _ in counts.most_common(options.sampled_subwords)}
            common.update(vocabulary.size + n for n in range(2 * self.codec.config.marks))
        return lambda batch: self._loss(batch, common, options.label_smoothing)

    def _loss(
        self, batch: Sequence[SubwordPair], common: set[int] | None, smoothing: float
    ) -> Tensor:
        network, device, end = self.network, self.network.device, self.codec.vocabulary.end
        first = self.codec.decoder_start
        sources, targets = zip(*batch, strict=True)
        wanted, subset = pad_rows(targets, end, device), None
        if common is not None:
            used = common.union(*targets, *(source.ids for source in sources))
            subset = to_device(sorted(used), device)
            wanted = torch.searchsorted(subset, wanted)
        tokens = pad_rows([[*first, *target[:-1]] for target in targets], end, device)
        log_probs = network.step(network.start(sources), tokens, subset)[:, len(first) - 1 :]
        likelihood = log_probs.gather(-1, wanted[..., None])[..., 0]
        if smoothing:
            likelihood = (1 - smoothing) * likelihood + smoothing * log_probs.mean(-1)
        return -(likelihood * length_mask(targets, device)).sum() / sum(map(len, targets))
