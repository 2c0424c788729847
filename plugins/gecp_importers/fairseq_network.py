"""Converts fairseq's weights to a `FairseqTransformer`. Every tensor must find its place."""

import math
import re
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from gecp import GecpError
from gecp_engine.decoding import DEFAULT_POSITIONS, FIRST_POSITION, FairseqConfig
from gecp_importers.fairseq_tokens import END, UNKNOWN, Tokens
from gecp_torch import find_mismatch
from gecp_torch.encoder_decoder import FairseqTransformer

_SIDES = "encoder", "decoder"
_NO_WEIGHTS = re.compile(r".*\.(version|_float_tensor)|classification_heads\..*")
_OLD_NAMES = {
    "layer_norms.0": "self_attn_layer_norm",
    "layer_norms.1": "final_layer_norm",
    "embed_out": "output_projection.weight",
}
_ACTIVATIONS = {
    "relu": "relu",
    "gelu": "gelu",
    "gelu_fast": "gelu_tanh",
    "gelu_accurate": "gelu_tanh",
}
_UNSUPPORTED = "cross_self_attention", "no_cross_attention", "encoder_xformers_att_config"
_NEVER = -100.0  # the bias of a token that the network cannot write


def convert_network(
    state: dict[str, Any], settings: dict[str, Any], tokens: Tokens, path: Path
) -> FairseqTransformer:
    try:
        weights = _renamed(state)
        tables, names = _tables(weights, tokens, settings)
        config = _config(weights, settings, names, tables[names[0]].shape)
    except KeyError as error:
        raise _refusal(path, f"it lacks {error}") from None
    except ValueError as error:
        raise _refusal(path, str(error).splitlines()[0]) from None
    rows = config.max_position_embeddings + FIRST_POSITION
    for side in _SIDES:
        has_positions = not settings.get("no_token_positional_embeddings")
        fixed = _sinusoids(rows, config.d_model) * has_positions
        key = f"{side}.embed_positions.weight"
        weights[key] = weights.get(key, fixed)[:rows]
    weights |= {f"{name}.weight": table for name, table in tables.items()}
    tensors = {f"model.{name}": tensor for name, tensor in weights.items()}
    never = [row == UNKNOWN != n for n, row in enumerate(tokens.target_rows)]
    tensors["final_logits_bias"] = _NEVER * torch.tensor([never])
    network = FairseqTransformer(config)
    if problem := find_mismatch(network, tensors):
        raise _refusal(path, problem)
    network.load_state_dict(tensors)
    return network


def _refusal(path: Path, cause: str) -> GecpError:
    return GecpError(
        f"{path} is not a plain Transformer or BART: {cause}. Other architectures, such as those "
        "with copying or BERT-fuse, cannot be imported."
    )


def _renamed(state: dict[str, Any]) -> dict[str, Tensor]:
    weights = {}
    for name, tensor in state.items():
        if _NO_WEIGHTS.fullmatch(name):
            continue
        if not isinstance(tensor, Tensor):
            raise ValueError(f"{name} is no tensor")
        for old, new in _OLD_NAMES.items():
            name = name.replace(old, new)
        attention, fused, kind = name.partition(".in_proj_")
        if fused:
            for part, chunk in zip("qkv", tensor.float().chunk(3), strict=True):
                weights[f"{attention}.{part}_proj.{kind}"] = chunk
        else:
            weights[name] = tensor.float()
    return weights


def _tables(
    weights: dict[str, Tensor], tokens: Tokens, settings: dict[str, Any]
) -> tuple[dict[str, Tensor], list[str]]:
    """Take the embeddings out of the weights. Return the distinct tables, and the name of the
    table for the source, the target and the output."""
    source, target = (weights.pop(f"{side}.embed_tokens.weight") for side in _SIDES)
    output = weights.pop("decoder.output_projection.weight", target)
    for side, table, size in zip(("source", "target"), (source, target), tokens.sizes, strict=True):
        if len(table) not in (size, size + _is_bart(settings)):  # BART may have a row for <mask>.
            raise GecpError(
                f"The checkpoint has {len(table):,} {side} tokens, and the dictionary gives "
                f"{size:,}. Give the --dictionary that it was trained with"
                + (", and --set target_dictionary=FILE." if side == "target" else ".")
            )
    uses = source[tokens.source_rows], target[tokens.target_rows], output[tokens.target_rows]
    tables: dict[str, Tensor] = {}
    names = []
    for name, table in zip(("shared", "target", "output"), uses, strict=True):
        names.append(next((known for known in tables if torch.equal(tables[known], table)), name))
        tables[names[-1]] = table
    return tables, names


def _config(
    weights: dict[str, Tensor], settings: dict[str, Any], tables: list[str], shape: torch.Size
) -> FairseqConfig:
    """Take from the weights whatever they show, and only the rest from the settings."""
    activation = settings.get("activation_fn") or ("gelu" if _is_bart(settings) else "relu")
    if activation not in _ACTIVATIONS:
        raise ValueError(f"its activation is {activation}")
    if flags := [flag for flag in _UNSUPPORTED if settings.get(flag)]:
        raise ValueError(f"it has {flags[0]}")
    fields: dict[str, Any] = {}
    for side in _SIDES:
        layers = filter(re.compile(rf"{side}\.layers\.\d+\.fc1\.weight").fullmatch, weights)
        fields[f"{side}_layers"] = len(list(layers))
        fields[f"{side}_ffn_dim"] = len(weights[f"{side}.layers.0.fc1.weight"])
        fields[f"{side}_attention_heads"] = settings[f"{side}_attention_heads"]
    for flag, name in (("embedding_norm", "layernorm_embedding"), ("final_norm", "layer_norm")):
        fields[flag] = [side for side in _SIDES if f"{side}.{name}.weight" in weights]
    learned = (weights.get(f"{side}.embed_positions.weight") for side in _SIDES)
    lengths = [len(table) - FIRST_POSITION for table in learned if table is not None]
    return FairseqConfig(
        vocab_size=shape[0],
        d_model=shape[1],
        max_position_embeddings=min([DEFAULT_POSITIONS, *lengths]),
        activation_function=_ACTIVATIONS[activation],
        scale_embedding=not settings.get("no_scale_embedding", _is_bart(settings)),
        norm_first=tuple(side for side in _SIDES if settings.get(f"{side}_normalize_before")),
        tables=(tables[0], tables[1], tables[2]),
        decoder_start_token_id=END,
        **fields,
    )


def _is_bart(settings: dict[str, Any]) -> bool:
    return str(settings.get("arch") or settings.get("_name")).startswith("bart")


def _sinusoids(rows: int, width: int) -> Tensor:
    half = width // 2
    frequencies = torch.exp(torch.arange(half) * -math.log(10_000) / (half - 1))
    angles = torch.arange(rows)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos(), torch.zeros(rows, width % 2)], 1)
