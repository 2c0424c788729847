"""Pretrained encoders: finding them, and the parts of them that architectures build on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers.initialization import no_init_weights

from gecp.console import log
from gecp.errors import GecpError


@dataclass(frozen=True)
class MaskedLanguageModel:
    encoder: Any
    tokenizer: Tokenizer
    unknown: int | None
    """The id of the unknown subword."""
    dense: nn.Linear | None
    norm: nn.LayerNorm | None
    bias: Tensor | None
    """With `dense` and `norm`, the head that predicts a masked subword."""


def load_masked_model(name: str) -> MaskedLanguageModel:
    """Load a folder or a hub model, without the network if it is in the cache."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        try:
            model, tokenizer = _load(name, offline=True)
        except (OSError, ValueError):
            if Path(name).is_dir():
                raise
            log.info(f"Downloading the backbone {name}.")
            model, tokenizer = _load(name, offline=False)
    except Exception as error:  # the hub's client has many kinds of error
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise GecpError(
            f"Cannot load the backbone {name!r}: {cause}. Check the name and the network, or give "
            "--backbone the folder of a BERT-like model with safetensors weights."
        ) from error
    body, output = set(model.base_model.modules()), model.get_output_embeddings()
    head = [module for module in model.modules() if module not in body and module is not output]
    return MaskedLanguageModel(
        encoder=model.base_model,
        tokenizer=Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()),
        unknown=tokenizer.unk_token_id,
        dense=next((module for module in head if isinstance(module, nn.Linear)), None),
        norm=next((module for module in head if isinstance(module, nn.LayerNorm)), None),
        bias=getattr(output, "bias", None),
    )


def empty_encoder(folder: Path) -> Any:
    """The encoder that a saved `config.json` describes, awaiting its weights."""
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    with no_init_weights():
        encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder


def set_dropout(encoder: nn.Module, probability: float) -> None:
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability


def train_top_layers(encoder: Any, count: int) -> None:
    """Freeze the embeddings and all but the top `count` layers."""
    encoder.requires_grad_(False)
    stacks = [list(module) for module in encoder.modules() if isinstance(module, nn.ModuleList)]
    for layer in max(stacks, key=len)[::-1][:count]:
        layer.requires_grad_(True)


def _load(name: str, offline: bool) -> tuple[Any, Any]:
    how: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
    model = transformers.AutoModelForMaskedLM.from_pretrained(
        name, use_safetensors=True, dtype="float32", **how
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **how)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("its tokenizer files are missing")
    return model, tokenizer
