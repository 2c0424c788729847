"""Imports an encoder-decoder of transformers."""

from pydantic import Field

from gecp import GecpError
from gecp.plugin import Imported, ImportJob, Options
from gecp_engine.decoding import Codec, EncoderDecoderConfig, Spacing, TextVocabulary
from gecp_torch import is_encoder_decoder, load_encoder_decoder
from gecp_torch.encoder_decoder import EncoderDecoder, HubNetwork


class TransformersOptions(Options):
    prefix: str = Field("", max_length=200)
    """The prompt before each sentence, with any space after it."""
    spacing: Spacing = "prose"
    max_tokens: int = Field(128, ge=24)


class Transformers:
    options = TransformersOptions

    def convert(self, job: ImportJob) -> Imported:
        options: TransformersOptions = job.options
        if not is_encoder_decoder(job.source):
            raise GecpError(
                f"{job.source} is no encoder-decoder. For a chat model, use "
                "`gecp train --model llm`; for an encoder, `gecp train --backbone`."
            )
        model, tokenizer, unknown = load_encoder_decoder(job.source, finished=True)
        network = HubNetwork(model)
        vocabulary = TextVocabulary(tokenizer, unknown, job.toolkit, options.spacing)
        description = EncoderDecoderConfig(
            backbone=job.source,
            shape=None,
            unknown=vocabulary.unknown,
            marks=0,
            beam=1,
            **dict(options),
        )
        EncoderDecoder(Codec(description, vocabulary, network.config()), network).write(job.out)
        return Imported("seq2seq")
