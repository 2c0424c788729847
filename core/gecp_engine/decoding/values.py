"""The configurations of encoder-decoders, and the inputs and results of decoding."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from gecp.correction.nbest import MAX_BEAM
from gecp.plugin import Options

DEFAULT_POSITIONS = 1024
"""The longest input of a network that states no limit."""
FIRST_POSITION = 2
"""The row of the first position in BART's position embeddings."""


class TransformerConfig(BaseModel):
    """The shape of gecp's own encoder-decoder."""

    bert: Literal["encoder", "fused"] | None
    """The role of a pretrained encoder, if there is one."""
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
    """The sides, `encoder` or `decoder`, that normalise before each sublayer."""
    embedding_norm: tuple[str, ...] = ("encoder", "decoder")
    """The sides that normalise their embeddings."""
    final_norm: tuple[str, ...] = ()
    """The sides that normalise their last states."""
    tables: tuple[str, str, str] = ("shared", "shared", "shared")
    """The names of the embedding tables of the source, the target and the output."""


class EncoderDecoderConfig(BaseModel):
    """The contents of the file `generator.json`."""

    backbone: str | None
    shape: TransformerConfig | None
    """This is None for a network that `config.json` describes."""
    unknown: int
    marks: int
    """The most marked spans in a source. As many pairs of marks follow the subwords."""
    context: bool = False
    """Whether the decoder reads the text between the marked spans, and chooses only the subwords
    inside them. All spans then take the first pair of marks."""
    trailing_marks: bool = False
    """Whether the encoder reads one pair of marks after the text, instead of a pair around each
    span. Only the draft of a copying decoder then shows where the spans are."""
    max_tokens: int
    beam: int
    spacing: Literal["prose", "tokens"] | None = None
    """The kind of text that an imported network has learned from."""
    prefix: str = ""
    bos: bool = True
    """Whether an output begins with the tokenizer's opening ids, as a source does."""

    @classmethod
    def read(cls, folder: Path) -> "EncoderDecoderConfig":
        return cls.model_validate_json((folder / "generator.json").read_bytes())


class Decoding(Options):
    """The settings of the search, which can be changed whenever a checkpoint is loaded."""

    beam: int = Field(1, ge=1, le=MAX_BEAM)
    """The size of the beam, which by default is the checkpoint's. 1 is greedy decoding. There is
    no length penalty."""
    batch_size: int | None = Field(default=None, ge=1)
    """The number of sentences in a batch. By default, it suits the device."""
    noise: float = Field(default=0, ge=0)
    """The beta of noisy beam search: each step lowers each hypothesis's score by a random amount
    up to this."""
    seed: int = 0
    """The seed of that noise."""
    respell: bool = True
    """Whether the dictionary's nearest word replaces a misspelt word that the decoder is unsure
    about. It is off by default for an imported network."""


class Source(NamedTuple):
    """The input of the encoder."""

    ids: tuple[int, ...]
    draft: tuple[int, ...]
    """The positions in `ids` of the subwords that are the output if nothing needs correcting."""

    @property
    def unchanged(self) -> list[int]:
        """The output if nothing needs correcting."""
        return [self.ids[position] for position in self.draft]


class Hypothesis(NamedTuple):
    """One output of the decoder."""

    score: float
    """The log-probability of the output, minus any noise."""
    ids: tuple[int, ...]
    """The subwords up to the end token, unless the output reached its length limit first."""
    log_probs: tuple[float, ...]


class SpanContext(NamedTuple):
    """The text around a source's marked spans, which the decoder reads without choosing it."""

    closing: int | None = None
    """The mark that ends a span."""
    parts: tuple[tuple[int, ...], ...] = ((),)
    """The subwords up to and including each span's opening mark, and lastly the end token."""

    def extend(self, hypothesis: Hypothesis) -> Hypothesis:
        """Add the text up to the next span, at no cost."""
        score, ids, log_probs = hypothesis
        part = self.parts[ids.count(self.closing)]
        return Hypothesis(score, ids + part, log_probs + (0.0,) * len(part))
