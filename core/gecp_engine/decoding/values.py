"""What goes into decoding, and what comes out."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from gecp.correction.nbest import MAX_BEAM
from gecp.plugin import Options

DEFAULT_POSITIONS = 1024  # of a network that names no limit
FIRST_POSITION = 2  # the row of BART's first position


class TransformerConfig(BaseModel):
    """Of gecp's own encoder-decoder."""

    bert: Literal["encoder", "fused"] | None
    """The part that a pretrained encoder plays."""
    copying: bool
    subwords: int
    width: int
    heads: int
    inner: int
    encoders: int
    decoders: int


class FairseqConfig(BaseModel):
    """The `config.json` of a Transformer from fairseq. The defaults are BART's."""

    model_type: Literal["fairseq"] = "fairseq"
    vocab_size: int
    d_model: int
    max_position_embeddings: int
    encoder_layers: int
    decoder_layers: int
    encoder_attention_heads: int
    decoder_attention_heads: int
    encoder_ffn_dim: int
    decoder_ffn_dim: int
    activation_function: str
    scale_embedding: bool
    decoder_start_token_id: int | None
    norm_first: tuple[str, ...] = ()
    """Like the next two, the sides that have it."""
    embedding_norm: tuple[str, ...] = ("encoder", "decoder")
    final_norm: tuple[str, ...] = ()
    tables: tuple[str, str, str] = ("shared", "shared", "shared")
    """The embeddings of the source, of the target and of the output."""


class EncoderDecoderConfig(BaseModel):
    """The file `generator.json`."""

    backbone: str | None
    shape: TransformerConfig | None
    """None for a model of transformers, which `config.json` describes."""
    unknown: int
    marks: int
    max_tokens: int
    beam: int
    spacing: Literal["prose", "tokens"] | None = None
    """For an imported network, the kind of text that it has learned from."""
    prefix: str = ""

    @classmethod
    def read(cls, folder: Path) -> "EncoderDecoderConfig":
        return cls.model_validate_json((folder / "generator.json").read_bytes())


class Decoding(Options):
    beam: int = Field(1, ge=1, le=MAX_BEAM)
    """1 is greedy decoding."""
    batch_size: int | None = Field(default=None, ge=1)
    """Sentences in a batch. By default, as many as suit the device."""
    noise: float = Field(default=0, ge=0)
    """The noisy beam's beta: each step takes up to so much off each hypothesis, at random."""
    seed: int = 0
    """Of that noise."""
    respell: bool = True
    """Whether a misspelt word that the decoder is unsure of gets the dictionary's nearest."""


class Source(NamedTuple):
    ids: tuple[int, ...]
    draft: tuple[int, ...]
    """The positions whose subwords are the output if nothing needs correcting."""

    @property
    def unchanged(self) -> list[int]:
        return [self.ids[position] for position in self.draft]


class Hypothesis(NamedTuple):
    score: float
    """Its log-probability, less any noise."""
    ids: tuple[int, ...]
    """Up to the end token, unless it reached the limit of length first."""
    log_probs: tuple[float, ...]
