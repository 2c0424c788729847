"""Pretrained models: finding them, and the parts of them that architectures build on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers.initialization import no_init_weights

from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp_torch.batching import length_mask, pad_rows

Loaded = TypeVar("Loaded")
_Pretrained = tuple[Any, Tokenizer, int | None, set[str]]
"""A model, its tokenizer, the id of the unknown subword, and the weights that its files lack."""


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
    name: str
    has_head: bool
    """Whether the backbone's files hold that head. If not, transformers has drawn a random one."""

    def copy_head(self, dense: Any, norm: Any) -> None:
        """Give these layers the head's weights, where the backbone has them in that shape."""
        copied = 0
        for own, given in ((dense, self.dense), (norm, self.norm)):
            if given is not None and given.weight.shape == own.weight.shape:
                own.load_state_dict(given.state_dict(), strict=False)
                copied += 1
        if not (self.has_head and copied == 2):
            log.warning(
                f"The backbone {self.name} has no masked-word head that gecp can use, so the head "
                "that chooses words starts from random weights and needs far more training. "
                "Prefer a masked language model, such as BERT or RoBERTa."
            )


def load_masked_model(name: str) -> MaskedLanguageModel:
    kind = transformers.AutoModelForMaskedLM
    model, tokenizer, unknown, missing = _load(name, kind, "a BERT-like model")
    if model.config.is_encoder_decoder:
        raise GecpError(
            f"{name} is an encoder-decoder, where a BERT-like encoder is needed. "
            "Give another backbone, or use --model seq2seq."
        )
    in_body = {key for key in missing if key.startswith(f"{model.base_model_prefix}.")}
    _warn_of_missing(name, in_body)
    body, output = set(model.base_model.modules()), model.get_output_embeddings()
    head = [module for module in model.modules() if module not in body and module is not output]
    return MaskedLanguageModel(
        encoder=model.base_model,
        tokenizer=tokenizer,
        unknown=unknown,
        dense=next((module for module in head if isinstance(module, nn.Linear)), None),
        norm=next((module for module in head if isinstance(module, nn.LayerNorm)), None),
        bias=getattr(output, "bias", None),
        name=name,
        has_head=not any(key.endswith(".weight") for key in missing - in_body),
    )


def load_encoder_decoder(name: str, finished: bool = False) -> tuple[Any, Tokenizer, int | None]:
    """The model, its tokenizer, and the id of the unknown subword. One that is `finished` may lack
    no weight, and may be in torch's format, of which transformers reads only tensors."""
    kind = transformers.AutoModelForSeq2SeqLM
    model, tokenizer, unknown, missing = _load(name, kind, "an encoder-decoder", finished)
    _warn_of_missing(name, missing)
    return model, tokenizer, unknown


def _warn_of_missing(name: str, weights: set[str]) -> None:
    if weights:
        log.warning(
            f"The backbone {name} lacks {len(weights):,} weight(s), such as {min(weights)}, which "
            "therefore start from random values. Check that its files are whole."
        )


def is_encoder_decoder(name: str) -> bool:
    config = load_pretrained(
        name, "a model", lambda how: transformers.AutoConfig.from_pretrained(name, **how)
    )
    return bool(config.is_encoder_decoder)


def quietly() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def empty_encoder(folder: Path) -> Any:
    """The encoder that a saved `config.json` describes, awaiting its weights."""
    return encoder_from_config(
        transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    )


def encoder_from_config(config: Any) -> Any:
    with no_init_weights():
        encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder


def encoder_states(encoder: Any, ids: Sequence[Sequence[int]]) -> Tensor:
    batch = pad_rows(ids, encoder.config.pad_token_id or 0, encoder.device)
    mask = length_mask(ids, encoder.device).long()
    states: Tensor = encoder(input_ids=batch, attention_mask=mask).last_hidden_state
    return states


def slot_states(
    encoder: Any, ids: Sequence[Sequence[int]], slots: Sequence[Sequence[int]]
) -> Tensor:
    """The states at some positions of each row, row after row."""
    states = encoder_states(encoder, ids)
    flat = [row * states.shape[1] + slot for row, own in enumerate(slots) for slot in own]
    return states.flatten(0, 1).index_select(0, torch.tensor(flat, device=states.device))


def set_dropout(model: nn.Module, probability: float) -> None:
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability
        for name, value in list(vars(module).items()):  # BART keeps its rates as numbers
            if name.endswith("dropout") and isinstance(value, float):
                setattr(module, name, probability)


def freeze_lower_layers(encoder: Any, count: int) -> None:
    """Freeze the embeddings and all but the top `count` layers."""
    encoder.requires_grad_(False)
    stacks = [list(module) for module in encoder.modules() if isinstance(module, nn.ModuleList)]
    for layer in max(stacks, key=len)[::-1][:count]:
        layer.requires_grad_(True)


def _load(name: str, kind: Any, wanted: str, finished: bool = False) -> _Pretrained:
    def load(how: dict[str, Any]) -> _Pretrained:
        if not how["local_files_only"]:
            log.info(f"Downloading the backbone {name}.")
        formats = {"use_safetensors": None if finished else True, "weights_only": True}
        model, report = kind.from_pretrained(
            name, dtype="float32", output_loading_info=True, **formats, **how
        )
        if finished and report["missing_keys"]:
            raise OSError(f"it lacks the weight {min(report['missing_keys'])}")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **how)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise OSError("its tokenizer files are missing")
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise OSError("its tokenizer is not one of the tokenizers library")
        own = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        return model, own, tokenizer.unk_token_id, set(report["missing_keys"])

    return load_pretrained(name, wanted, load)


def load_pretrained(name: str, wanted: str, load: Callable[[dict[str, Any]], Loaded]) -> Loaded:
    """Load from a folder or the hub, without the network if the model is in the cache."""
    quietly()
    try:
        try:
            return load({"local_files_only": True, "trust_remote_code": False})
        except (OSError, ValueError):
            if Path(name).is_dir():
                raise
            return load({"local_files_only": False, "trust_remote_code": False})
    except Exception as error:  # the hub's client has many kinds of error
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise GecpError(
            f"Cannot load the backbone {name!r}: {cause}. Check the name and the network, or give "
            f"the folder of {wanted} with safetensors weights, as --backbone or to import."
        ) from error
