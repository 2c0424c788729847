"""Writes an encoder-decoder as a model that transformers runs without gecp."""

import json
from pathlib import Path

from tokenizers import pre_tokenizers
from transformers import GenerationConfig, PreTrainedTokenizerFast

from gecp.plugin import Toolkit
from gecp.system.errors import GecpError
from gecp_engine.decoding.codec import Codec
from gecp_torch.encoder_decoder.hub import HubNetwork

_USAGE = """\
Give the model one sentence at a time, {form}. It has no threshold and none of gecp's safeguards, so
it makes more edits than it did for the scores below.

```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("FOLDER_OR_HUB_NAME")
model = AutoModelForSeq2SeqLM.from_pretrained("FOLDER_OR_HUB_NAME")
output = model.generate(**tokenizer({example}, return_tensors="pt"))
print(tokenizer.decode(output[0], skip_special_tokens=True).strip())
```"""


def export_plain_model(folder: Path, toolkit: Toolkit, out: Path) -> str:
    """Export a saved encoder-decoder, such as a BART or a T5, for `from_pretrained`.

    Args:
        folder: The folder that `EncoderDecoder.write` has filled.
        toolkit: The toolkit that `export_transformers` was given.
        out: The folder of the export.

    Returns:
        The text that `export_transformers` returns.

    Example:
        ```python
        def export_transformers(self, path: Path, toolkit: Toolkit, out: Path) -> str:
            return export_plain_model(path, toolkit, out)
        ```
    """
    codec = Codec.read(folder, toolkit)
    if codec.config.shape or codec.backbone_config["model_type"] == "fairseq":
        raise GecpError(
            "This seq2seq has a network that transformers lacks. Use --format checkpoint, or "
            "train with an encoder-decoder such as BART or T5 as the --backbone."
        )
    model, (start, *forced) = HubNetwork.read(folder).model, codec.decoder_start
    padding = model.config.pad_token_id or 0
    model.generation_config = GenerationConfig(
        decoder_start_token_id=start,
        forced_bos_token_id=forced[0] if forced else None,
        eos_token_id=codec.vocabulary.end,
        pad_token_id=padding,
        num_beams=codec.config.beam,
        max_length=min(2 * codec.limit + 10, codec.positions),
    )
    model.save_pretrained(out)
    _write_tokenizer(codec, padding, out)
    is_prose = codec.config.spacing == "prose"
    form = "as ordinary text" if is_prose else "with a space between tokens, punctuation included"
    sentence = codec.config.prefix + ("Your sentence." if is_prose else "Your sentence .")
    return _USAGE.format(form=form, example=json.dumps(sentence, ensure_ascii=False))


def _write_tokenizer(codec: Codec, padding: int, out: Path) -> None:
    vocabulary, tokenizer = codec.vocabulary, codec.vocabulary.tokenizer
    if not codec.config.spacing and isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        # gecp encodes each word with a space before it, the first word too.
        tokenizer.pre_tokenizer.add_prefix_space = True
    special = {"pad_token": padding, "unk_token": vocabulary.unknown, "eos_token": vocabulary.end}
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        add_prefix_space=getattr(tokenizer.pre_tokenizer, "add_prefix_space", False),
        model_input_names=["input_ids", "attention_mask"],
        model_max_length=codec.positions,
        **{name: tokenizer.id_to_token(index) for name, index in special.items()},
    ).save_pretrained(out)
