"""Imports an encoder-decoder of transformers."""

from typing import Any

import torch
from pydantic import Field
from tokenizers import Tokenizer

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
    bos: bool | None = None
    """Whether the model's outputs begin with `<s>` or `[CLS]`. By default, they do if that is the
    first subword that the model writes."""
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
        if options.bos is None:
            fields["bos"] = _writes_bos(model, tokenizer)
        EncoderDecoder.imported(HubNetwork(model), tokenizer, job.toolkit, **fields).write(job.out)
        return Imported("seq2seq")


def _writes_bos(model: Any, tokenizer: Tokenizer) -> bool:
    """A BART that was trained in fairseq, such as NaSGEC's, may start its text without one."""
    ids = tokenizer.encode("It works.").ids
    output = model.generate(torch.tensor([ids]), max_new_tokens=2, num_beams=1, do_sample=False)
    return bool(output[0, 1] == ids[0])
