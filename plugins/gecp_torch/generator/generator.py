"""A network with its vocabulary: its files, its loss and its output."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor

from gecp.plugin import FitJob
from gecp_torch import machine
from gecp_torch.backbone import empty_encoder
from gecp_torch.batching import for_inference, length_mask, padded
from gecp_torch.generator.building import backbone_name, build
from gecp_torch.generator.hub import HubNetwork
from gecp_torch.generator.network import Network, Source
from gecp_torch.generator.options import Decoding, GeneratorOptions
from gecp_torch.generator.search import Hypothesis, search
from gecp_torch.generator.transformer import Shape, Transformer
from gecp_torch.generator.vocabulary import Vocabulary
from gecp_torch.weights import load_strictly

Lesson = tuple[Source, Sequence[int]]
"""A source, and the subwords to write for it up to the end token."""


class Description(BaseModel):
    """The file `generator.json`."""

    backbone: str | None
    shape: Shape | None
    """None for a model of transformers, which `config.json` describes."""
    unknown: int
    marks: int
    max_tokens: int
    beam: int


@dataclass(frozen=True)
class Generator:
    description: Description
    vocabulary: Vocabulary
    network: Network

    @classmethod
    def for_job(cls, job: FitJob, start: Path | None, marks: int = 0) -> "Generator":
        """The generator in the folder `start`, or else a new one."""
        chosen = {"max_tokens": job.options.max_tokens, "beam": job.options.beam}
        if start:
            old = cls.read(start, job.toolkit.language.spaced)
            return cls(old.description.model_copy(update=chosen), old.vocabulary, old.network)
        network, vocabulary = build(job, marks)
        description = Description(
            backbone=backbone_name(job),
            shape=network.shape if isinstance(network, Transformer) else None,
            unknown=vocabulary.unknown,
            marks=marks,
            **chosen,
        )
        return cls(description, vocabulary, network)

    @classmethod
    def read(cls, folder: Path, spaced: bool) -> "Generator":
        description = Description.model_validate_json((folder / "generator.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        network: Network
        if shape := description.shape:
            network = Transformer(shape, empty_encoder(folder) if shape.bert else None)
            load_strictly(network, folder / "model.safetensors")
        else:
            network = HubNetwork.read(folder)
        return cls(description, Vocabulary(tokenizer, description.unknown, spaced), network)

    def write(self, folder: Path) -> None:
        (folder / "generator.json").write_text(self.description.model_dump_json(indent=2), "utf-8")
        (folder / "tokenizer.json").write_text(self.vocabulary.tokenizer.to_str(), "utf-8")
        self.network.write(folder)

    @property
    def limit(self) -> int:
        """The most subwords of text in a source. It leaves its output room to grow by half."""
        room = self.network.positions - 2 * self.description.marks - 4
        return min(self.description.max_tokens, 2 * room // 3)

    def source(self, body: Sequence[int], draft: Iterable[int] | None = None) -> Source:
        """`draft` is positions in `body`: by default, all."""
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        places = [*(range(len(body)) if draft is None else draft), len(body)]
        return Source((*opening, *body, *closing), tuple(len(opening) + i for i in places))

    def teacher(
        self, options: GeneratorOptions, targets: Iterable[Sequence[str]]
    ) -> Callable[[Sequence[Lesson]], Tensor]:
        """Make the network ready to learn, and return the loss of a batch, per subword."""
        common = None
        if not self.network.prepare(options) and options.sampled_subwords:
            counts = Counter(piece for words in targets for piece in self.vocabulary.encode(words))
            common = {piece for piece, _ in counts.most_common(options.sampled_subwords)}
            common.update(self.vocabulary.size + n for n in range(2 * self.description.marks))
        return lambda lessons: self._loss(lessons, common, options.label_smoothing)

    def generate(
        self,
        sources: Sequence[Source],
        decoding: Decoding,
        precision: machine.Precision,
        count: int = 1,
    ) -> list[list[Hypothesis]]:
        """The best `count` hypotheses for each source."""
        lengths = [len(source.ids) for source in sources]
        tokens = 3072 if self.network.device.type == "cpu" else 32_768
        batches = for_inference(lengths, decoding.batch_size, tokens // max(decoding.beam, count))
        first, end = self.network.first_tokens(self.vocabulary.opening), self.vocabulary.end
        found: dict[int, list[Hypothesis]] = {}
        for batch in batches:
            with torch.inference_mode(), machine.autocast(precision):
                best = search(
                    self.network, [sources[i] for i in batch], first, end, decoding, count
                )
            found.update(zip(batch, best, strict=True))
        return [found[index] for index in range(len(sources))]

    def _loss(self, lessons: Sequence[Lesson], common: set[int] | None, smoothing: float) -> Tensor:
        network, device, end = self.network, self.network.device, self.vocabulary.end
        first = network.first_tokens(self.vocabulary.opening)
        sources, targets = zip(*lessons, strict=True)
        wanted, subset = padded(targets, end, device), None
        if common is not None:
            used = common.union(*targets, *(source.ids for source in sources))
            subset = torch.tensor(sorted(used), device=device)
            wanted = torch.searchsorted(subset, wanted)
        tokens = padded([[*first, *target[:-1]] for target in targets], end, device)
        log_probs = network.step(network.start(sources), tokens, subset)[:, len(first) - 1 :]
        likelihood = log_probs.gather(-1, wanted[..., None])[..., 0]
        if smoothing:
            likelihood = (1 - smoothing) * likelihood + smoothing * log_probs.mean(-1)
        return -likelihood[length_mask(targets, device)].mean()
