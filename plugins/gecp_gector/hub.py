"""Reads a model of the `gector` package by gotutiyan, from a folder or the Hugging Face Hub."""

from pathlib import Path
from typing import Any

import transformers
from pydantic import BaseModel, ValidationError
from safetensors.torch import load_file
from transformers.utils.hub import cached_file

from gecp import GecpError
from gecp.plugin import log
from gecp_gector.config import GectorConfig
from gecp_gector.labels import UNKNOWN
from gecp_gector.source import GectorImportOptions, Source, read_verbs, renamed_weights
from gecp_torch import load_pickle, load_pretrained, load_tokenizer

_PREFIXES = {
    "bert.": "encoder.",
    "label_proj_layer.": "label_head.",
    "d_proj_layer.": "detect_head.",
}
_MAX_PIECES = 16  # The package sets no limit, but a word must fit into the encoder.


class _Settings(BaseModel):
    """The part of the package's `config.json` that gecp needs."""

    model_id: str
    id2label: dict[int, str]
    is_official_model: bool = False
    max_length: int = 80


def read_hub_model(name: str, options: GectorImportOptions) -> Source:
    values, state, tokenizer, unknown = load_pretrained(name, "a GECToR", lambda h: _load(name, h))
    try:
        settings = _Settings.model_validate(values)
    except ValidationError:
        raise GecpError(f"{name} is no model of the gector package. Check the name.") from None
    weights = renamed_weights(state, _PREFIXES, name)
    if (start := tokenizer.token_to_id("$START")) is None:
        raise GecpError(f"The tokenizer of {name} lacks $START. Give the folder that it saved.")
    encoder, read = options.backbone or settings.model_id, transformers.AutoConfig.from_pretrained
    backbone = load_pretrained(encoder, "an encoder", lambda how: read(encoder, **how))
    backbone.vocab_size += 1  # The package always adds a row for `$START`.
    if not options.verbs:
        log.info("The language's lexicon inflects verbs. For GECToR's own table, add --verbs.")
    *labels, _padding = (label for _, label in sorted(settings.id2label.items()))
    config = GectorConfig(
        labels=[UNKNOWN if label == "<OOV>" else label for label in labels],
        verbs=read_verbs(Path(options.verbs)) if options.verbs else None,
        start=[start],
        framed=not settings.is_official_model,
        max_pieces=_MAX_PIECES,
        max_length=settings.max_length,
        unknown=unknown or 0,
        detections=len(weights["detect_head.weight"]),
        incorrect=1,
    )
    return Source(weights, backbone, tokenizer, config)


def _load(name: str, how: dict[str, Any]) -> tuple[Any, ...]:
    values, _ = transformers.PretrainedConfig.get_config_dict(name, **how)
    cached = {"local_files_only": how["local_files_only"]}
    try:
        state = load_file(str(cached_file(name, "model.safetensors", **cached)))
    except OSError:  # The package's earlier versions saved the weights in torch's format.
        state = load_pickle(Path(str(cached_file(name, "pytorch_model.bin", **cached))))
    return values, state, *load_tokenizer(name, how)
