"""Loads pretrained models, and prepares them for fine-tuning."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers.initialization import no_init_weights

from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp_torch.batching import bucketed

Loaded = TypeVar("Loaded")
_NOT_PLAIN = "only-gecp.load-opens-this-checkpoint.safetensors"
_passes = ContextVar[dict[Hashable, Tensor]]("passes")


class Pretrained(NamedTuple):
    """A model of transformers with its tokenizer."""

    model: Any
    tokenizer: Tokenizer
    unknown: int | None
    """The id of the unknown subword."""
    missing: set[str]
    """The names of the weights that the model's files lack."""


@dataclass(frozen=True)
class MaskedLanguageModel:
    """A pretrained BERT-like model, in the parts that an architecture builds on."""

    encoder: Any
    """The encoder, a model of transformers."""
    tokenizer: Tokenizer
    unknown: int | None
    """The id of the unknown subword."""
    dense: nn.Linear | None
    norm: nn.LayerNorm | None
    bias: Tensor | None
    """The output bias. With `dense` and `norm`, it forms the masked-LM head."""
    name: str
    has_head: bool
    """Whether the backbone's files hold the masked-LM head. If not, the head is random."""
    mask: int = 0
    """The id of the subword that stands for a hidden one, or else that of the unknown subword."""

    def copy_head(self, dense: Any, norm: Any) -> None:
        """Copy the masked-LM head's weights into these layers, or warn if the shapes differ."""
        copied = 0
        for layer, given in ((dense, self.dense), (norm, self.norm)):
            if given is not None and given.weight.shape == layer.weight.shape:
                layer.load_state_dict(given.state_dict(), strict=False)
                copied += 1
        if not (self.has_head and copied == 2):
            log.warning(
                f"The backbone {self.name} has no masked-word head that gecp can use, so the head "
                "that chooses words starts from random weights and needs far more training. "
                "Prefer a masked language model, such as BERT or RoBERTa."
            )


def load_masked_model(name: str) -> MaskedLanguageModel:
    """Load a BERT-like backbone, and download it if it is not cached.

    Args:
        name: A folder, or a name on the Hugging Face Hub.

    Returns:
        The encoder, its tokenizer and its masked-LM head.

    Raises:
        GecpError: The backbone cannot be loaded, or is an encoder-decoder.

    Example:
        ```python
        backbone = load_masked_model(job.backbone or job.toolkit.language.backbones["encoder"])
        ```
    """
    kind = transformers.AutoModelForMaskedLM
    model, tokenizer, unknown, missing = _load(name, kind, "a BERT-like model")
    _require_encoder(name, model)
    in_body = {key for key in missing if key.startswith(f"{model.base_model_prefix}.")}
    _warn_of_missing(name, in_body)
    body, output = set(model.base_model.modules()), model.get_output_embeddings()
    head = [module for module in model.modules() if module not in body and module is not output]
    special = tokenizer.get_added_tokens_decoder()
    masks = (id for id, token in special.items() if "mask" in token.content.lower())
    return MaskedLanguageModel(
        encoder=model.base_model,
        tokenizer=tokenizer,
        unknown=unknown,
        dense=next((module for module in head if isinstance(module, nn.Linear)), None),
        norm=next((module for module in head if isinstance(module, nn.LayerNorm)), None),
        bias=getattr(output, "bias", None),
        name=name,
        has_head=not any(key.endswith(".weight") for key in missing - in_body),
        mask=next(masks, unknown or 0),
    )


def load_encoder(name: str) -> Pretrained:
    """Load an encoder without any head, so that it need not be a masked language model.

    Args:
        name: A folder, or a name on the Hugging Face Hub.

    Returns:
        The encoder with its tokenizer.

    Example:
        ```python
        xlnet = load_encoder("xlnet/xlnet-base-cased")
        ```
    """
    loaded = _load(name, transformers.AutoModel, "an encoder")
    _require_encoder(name, loaded.model)
    loaded.model.pooler = None
    _warn_of_missing(name, {key for key in loaded.missing if not key.startswith("pooler.")})
    return loaded


def _require_encoder(name: str, model: Any) -> None:
    if model.config.is_encoder_decoder:
        raise GecpError(
            f"{name} is an encoder-decoder, where a BERT-like encoder is needed. "
            "Give another backbone, or use --model seq2seq."
        )


def load_encoder_decoder(name: str, finished: bool = False) -> Pretrained:
    """Load a pretrained encoder-decoder, and download it if it is not cached.

    Args:
        name: A folder, or a name on the Hugging Face Hub.
        finished: Whether the model is to be used without further training. It must then have every
            weight, and may be in torch's format, of which transformers reads only the tensors.

    Returns:
        The model with its tokenizer.

    Example:
        ```python
        bart = load_encoder_decoder("facebook/bart-base")
        print(bart.model.config.d_model, bart.tokenizer.get_vocab_size())
        ```
    """
    loaded = _load(name, transformers.AutoModelForSeq2SeqLM, "an encoder-decoder", finished)
    _warn_of_missing(name, loaded.missing)
    return loaded


def load_finished(name: str, kind: Any) -> Pretrained:
    """Load a model that is to be used without further training, and so must have every weight.

    Args:
        name: A folder, or a name on the Hugging Face Hub. The weights may be in torch's format.
        kind: The class of transformers that loads it.

    Returns:
        The model with its tokenizer.

    Example:
        ```python
        bert = load_finished("google-bert/bert-base-chinese", transformers.AutoModelForMaskedLM)
        ```
    """
    return _load(name, kind, "a model", finished=True)


def _warn_of_missing(name: str, weights: set[str]) -> None:
    if weights:
        log.warning(
            f"The backbone {name} lacks {len(weights):,} weight(s), such as {min(weights)}, which "
            "therefore start from random values. Check that its files are whole."
        )


def is_encoder_decoder(name: str) -> bool:
    """Tell whether a backbone is an encoder-decoder, from its configuration alone.

    Args:
        name: A folder, or a name on the Hugging Face Hub.

    Returns:
        True for a model such as BART or T5, and False for one such as BERT.

    Example:
        ```python
        assert is_encoder_decoder("facebook/bart-base")
        ```
    """
    read = transformers.AutoConfig.from_pretrained
    config = load_pretrained(name, "a model", lambda arguments: read(name, **arguments))
    return bool(config.is_encoder_decoder)


def silence_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def write_encoder_config(encoder: Any, folder: Path) -> None:
    """Write the `config.json` of an encoder that is only a part of the folder's network.

    transformers would load that folder as the bare backbone, with random weights. Naming a file of
    weights that does not exist makes it fail instead, with that name in its message.
    """
    config = json.loads(encoder.config.to_json_string()) | {"transformers_weights": _NOT_PLAIN}
    config.pop("architectures", None)
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n", "utf-8")


def empty_encoder(folder: Path) -> Any:
    """Build the encoder that a saved `config.json` describes, without initialising its weights."""
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    return encoder_from_config(config)


def encoder_from_config(config: Any) -> Any:
    """Build an encoder without initialising its weights.

    Args:
        config: A configuration object of transformers.

    Returns:
        The encoder, without a pooler. Load its weights before using it.

    Example:
        ```python
        encoder = encoder_from_config(transformers.AutoConfig.from_pretrained(folder))
        ```
    """
    with no_init_weights():
        encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)
    encoder.pooler = None  # BERT's sentence vector is of no use here.
    return encoder


def encoder_states(encoder: Any, ids: Sequence[Sequence[int]]) -> Tensor:
    """Encode rows of ids, and return the padded last hidden states."""
    passes, key = _passes.get({}), (encoder, *map(tuple, ids))
    if key not in passes:
        batch, mask = bucketed(ids, encoder.config, encoder.device)
        states = encoder(input_ids=batch, attention_mask=mask.long()).last_hidden_state
        passes[key] = states[:, : max(map(len, ids))]
    return passes[key]


@contextmanager
def shared_passes() -> Iterator[None]:
    """Within the block, networks that give one encoder the same batch share its forward pass.

    Example:
        ```python
        with shared_passes():
            loss = detector_loss(batch) + corrector_loss(batch)
        ```
    """
    token = _passes.set({})
    try:
        yield
    finally:
        _passes.reset(token)


def set_dropout(model: nn.Module, probability: float) -> None:
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability
        for name, value in list(vars(module).items()):  # BART keeps its rates as numbers.
            if name.endswith("dropout") and isinstance(value, float):
                setattr(module, name, probability)


def stacked_layers(module: nn.Module) -> Iterator[nn.Module]:
    """Yield the layers of each encoder and decoder, which are the items of the outermost lists."""
    for child in module.children():
        yield from child if isinstance(child, nn.ModuleList) else stacked_layers(child)


def freeze_lower_layers(encoder: Any, count: int) -> None:
    """Freeze the embeddings and all but the top `count` layers."""
    encoder.requires_grad_(False)
    stacks = [list(module) for module in encoder.modules() if isinstance(module, nn.ModuleList)]
    for layer in max(stacks, key=len)[::-1][:count]:
        layer.requires_grad_(True)


def _load(name: str, kind: Any, wanted: str, finished: bool = False) -> Pretrained:
    def load(arguments: dict[str, Any]) -> Pretrained:
        if not arguments["local_files_only"]:
            log.info(f"Downloading the backbone {name}.")
        formats = {"use_safetensors": None if finished else True, "weights_only": True}
        model, report = kind.from_pretrained(
            name, dtype="float32", output_loading_info=True, **formats, **arguments
        )
        if finished and report["missing_keys"]:
            raise OSError(f"it lacks the weight {min(report['missing_keys'])}")
        return Pretrained(model, *load_tokenizer(name, arguments), set(report["missing_keys"]))

    return load_pretrained(name, wanted, load)


def load_tokenizer(name: str, arguments: dict[str, Any]) -> tuple[Tokenizer, int | None]:
    """Load a backbone's tokenizer, inside a function that `load_pretrained` calls.

    Args:
        name: A folder, or a name on the Hugging Face Hub.
        arguments: The arguments that `load_pretrained` passes on.

    Returns:
        The tokenizer, and the id of its unknown subword.

    Example:
        ```python
        tokenizer, unknown = load_pretrained(name, "an encoder", partial(load_tokenizer, name))
        ```
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **arguments)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("its tokenizer files are missing")
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerFast):
        raise OSError("its tokenizer is not one of the tokenizers library")
    return Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()), tokenizer.unk_token_id


def load_pretrained(name: str, wanted: str, load: Callable[[dict[str, Any]], Loaded]) -> Loaded:
    """Load something from transformers, without the network if it is in the cache.

    Args:
        name: A folder, or a name on the Hugging Face Hub.
        wanted: What the model should be, such as `an encoder`, for the error message.
        load: Calls `from_pretrained` with the keyword arguments that it is given.

    Returns:
        What `load` returns.

    Example:
        ```python
        load_pretrained(name, "a model", lambda how: AutoConfig.from_pretrained(name, **how))
        ```
    """
    silence_transformers()
    try:
        try:
            return load({"local_files_only": True, "trust_remote_code": False})
        except (OSError, ValueError):
            if Path(name).is_dir():
                raise
            return load({"local_files_only": False, "trust_remote_code": False})
    except Exception as error:  # The hub's client raises many kinds of error.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise GecpError(
            f"Cannot load the backbone {name!r}: {cause}. Check the name and the network, or give "
            f"the folder of {wanted} with safetensors weights, as --backbone or to import."
        ) from error
