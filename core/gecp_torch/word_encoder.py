"""The base of networks that give one output for each word."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel
from torch import Tensor, nn

from gecp.plugin import FitJob
from gecp_engine.engines import text_limit
from gecp_engine.subwords import Subwords
from gecp_torch.backbone import (
    empty_encoder,
    encoder_states,
    freeze_lower_layers,
    set_dropout,
    write_encoder_config,
)
from gecp_torch.batching import to_device
from gecp_torch.pairs import Pair, training_pairs
from gecp_torch.task import Task
from gecp_torch.weights import load_network, save_network

Config = TypeVar("Config", bound=BaseModel)


class WordEncoder(nn.Module, Generic[Config]):
    """A pretrained encoder that gives a state for each word. A subclass adds the heads.

    Args:
        config: Whatever else the subclass needs to build itself again, such as its labels.
        subwords: The backbone's subwords.
        encoder: The backbone's encoder.

    Example:
        ```python
        class Detector(WordEncoder[DetectorConfig]):
            def __init__(self, config, subwords, encoder):
                super().__init__(config, subwords, encoder)
                self.head = nn.Linear(self.width, 1)

            def forward(self, sentences):
                return self.head(self.word_states(sentences))
        ```
    """

    config_file: ClassVar[str] = "network.json"
    """The name of the file that holds `config`."""

    def __init__(self, config: Config, subwords: Subwords, encoder: Any) -> None:
        super().__init__()
        self.config, self.subwords, self.encoder = config, subwords, encoder
        self.width: int = encoder.config.hidden_size
        """The size of a state."""
        self.limit = text_limit(encoder.config.to_dict())
        """The most subwords of text that the encoder reads at once."""

    @classmethod
    def read(cls, folder: Path, config: Config, subwords: Subwords, **arguments: Any) -> Self:
        """Build the network that `write` has written, and load its weights strictly.

        Args:
            folder: The folder of the network's files.
            config: The contents of `config_file`.
            subwords: The subwords, from `read_tokenizer(folder)`.
            **arguments: Any further arguments of the subclass.

        Returns:
            The network.
        """
        network = cls(config, subwords, empty_encoder(folder), **arguments)
        load_network(network, folder)
        return network

    def write(self, folder: Path) -> None:
        """Write the configuration, the tokenizer and the weights into a folder."""
        (folder / self.config_file).write_text(self.config.model_dump_json(indent=2), "utf-8")
        write_encoder_config(self.encoder, folder)
        self.subwords.write(folder)
        save_network(self, folder)

    def prepare(self, trained_layers: int, dropout: float) -> None:
        """Freeze all but the top `trained_layers` of the encoder, and set the dropout."""
        freeze_lower_layers(self.encoder, trained_layers)
        set_dropout(self, dropout)

    def task(self, job: FitJob, loss: Callable[[list[Pair]], Tensor], **fields: Any) -> Task[Pair]:
        """Prepare the network, and describe its training on a job's aligned pairs.

        Args:
            job: The stage to train.
            loss: Returns the loss of a batch.
            **fields: Any optional fields of `Task`.

        Returns:
            The task for `train`.
        """
        self.prepare(job.options.trained_layers, job.options.dropout)

        def pairs(shard: FitJob) -> list[Pair]:
            return training_pairs(shard, self.subwords.cost, self.limit)

        return Task(
            network=self,
            items=pairs(job),
            prepare=pairs,
            length=lambda pair: self.subwords.length(pair.words),
            loss=loss,
            save=self.write,
            cost=self.subwords.cost,
            **fields,
        )

    def word_states(self, sentences: Sequence[Sequence[str]], with_start: bool = False) -> Tensor:
        """Encode a batch, and take the state of each word's first subword.

        Args:
            sentences: The words of each sentence, which must fit into `limit` subwords.
            with_start: Whether the state of each sentence's start comes before its words.

        Returns:
            One row for each word, sentence after sentence.
        """
        ids, starts = self.subwords.encode_batch(sentences, with_start)
        states = encoder_states(self.encoder, ids)
        flat = [row * states.shape[1] + i for row, places in enumerate(starts) for i in places]
        return states.flatten(0, 1).index_select(0, to_device(flat, states.device))
