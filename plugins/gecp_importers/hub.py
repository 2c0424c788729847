"""Imports an encoder-decoder of transformers."""

from pydantic import Field

from gecp import GecpError
from gecp.plugin import Imported, ImportJob, Options
from gecp_engine.decoding import Spacing
from gecp_torch import is_encoder_decoder, load_encoder_decoder
from gecp_torch.encoder_decoder import EncoderDecoder, HubNetwork


class TransformersOptions(Options):
    prefix: str = Field("", max_length=200)
    """The prompt that comes before each sentence, with any space after it."""
    spacing: Spacing = "prose"
    """Whether the model learned from ordinary `prose`, or from `tokens` with spaces between
    them."""
    max_tokens: int = Field(128, ge=24)
    """A sentence with more subwords than this is read in chunks."""


class Transformers:
    options = TransformersOptions

    def convert(self, job: ImportJob) -> Imported:
        options: TransformersOptions = job.options
        if not is_encoder_decoder(job.source):
            raise GecpError(
                f"{job.source} is no encoder-decoder. For a chat model, use "
                "`gecp train --model llm`; for an encoder, `gecp train --backbone`."
            )
        model, tokenizer, unknown, _ = load_encoder_decoder(job.source, finished=True)
        fields = {"backbone": job.source, "unknown": unknown, **dict(options)}
        EncoderDecoder.imported(HubNetwork(model), tokenizer, job.toolkit, **fields).write(job.out)
        return Imported("seq2seq")
