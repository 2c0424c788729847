"""Reads the bare state dict that Grammarly's GECToR and MuCGEC's seq2edit save."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer

from gecp import GecpError
from gecp_gector.config import GectorConfig
from gecp_gector.labels import KEEP, VERB, is_label
from gecp_gector.source import GectorImportOptions, Source, read_lines, read_verbs, renamed_weights
from gecp_torch import load_pickle, load_pretrained, load_tokenizer

_MUCGEC_ENCODER = "text_field_embedder.token_embedder_bert.transformer_model."
_PREFIXES = {
    "text_field_embedder.token_embedder_bert.bert_model.": "encoder.",
    _MUCGEC_ENCODER: "encoder.",
    "tag_labels_projection_layer._module.": "label_head.",
    "tag_detect_projection_layer._module.": "detect_head.",
}
_TABLES = "encoder.embeddings.word_embeddings.weight", "encoder.word_embedding.weight"
_MUCGEC_LENGTH = 201  # It reads `$START` and 200 characters.


def read_state_dict(path: Path, options: GectorImportOptions) -> Source:
    state = load_pickle(path)
    weights = renamed_weights(state, _PREFIXES, path)
    is_mucgec = any(str(key).startswith(_MUCGEC_ENCODER) for key in state)
    labels_file = _find_file(options.dictionary, path, "labels.txt", "--dictionary")
    labels, verbs = _read_labels(labels_file, len(weights["label_head.weight"])), {}
    if any(label.startswith(VERB) for label in labels):
        verbs = read_verbs(_find_file(options.verbs, path, "verb-form-vocab.txt", "--verbs"))
    backbone, tokenizer, unknown = _backbone(options.backbone, is_mucgec)
    config = GectorConfig(
        labels=labels,
        verbs=verbs,
        start=[unknown or 0],
        unknown=unknown or 0,
        detections=len(weights["detect_head.weight"]),
        incorrect=_incorrect_class(labels_file.with_name("d_tags.txt")),
    )
    source = Source(weights, backbone, tokenizer, config)
    return _as_mucgec(source) if is_mucgec else _as_grammarly(source)


def _as_mucgec(source: Source) -> Source:
    """MuCGEC looks `$START` up as one unknown subword, and some of its labels write subwords."""
    source.config.labels = [label.replace("_##", "_") for label in source.config.labels]
    source.config.max_length = _MUCGEC_LENGTH
    return source


def _as_grammarly(source: Source) -> Source:
    """Grammarly's code splits `$START` as text, unless it has added a subword for it."""
    config, backbone, tokenizer = source.config, source.backbone, source.tokenizer
    config.start = tokenizer.encode("$START", add_special_tokens=False).ids[: config.max_pieces]
    tables = (source.weights[name] for name in _TABLES if name in source.weights)
    if (rows := next(map(len, tables), 0)) > backbone.vocab_size:
        config.start, backbone.vocab_size = [tokenizer.get_vocab_size()], rows
    config.keep_bias, threshold = (0.1, 0.41) if backbone.model_type == "bert" else (0.2, 0.5)
    return replace(source, threshold=threshold)


def _find_file(named: str | None, checkpoint: Path, name: str, flag: str) -> Path:
    near = checkpoint.with_name(name), checkpoint.parent / "vocabulary" / name
    if path := Path(named) if named else next(filter(Path.is_file, near), None):
        return path
    raise GecpError(f"No {name} is beside {checkpoint}. Give it with {flag}.")


def _read_labels(path: Path, count: int) -> list[str]:
    lines = read_lines(path)
    if invalid := next((line for line in lines if not is_label(line[1])), None):
        raise GecpError(
            f"{path}, line {invalid[0]}: this is no label of GECToR. Give its labels.txt."
        )
    labels = [label for _, label in lines]
    if len(labels) != count or KEEP not in labels:
        raise GecpError(
            f"{path} has {len(labels):,} labels, and the checkpoint {count:,} with {KEEP}. "
            "Give the labels.txt that it was trained with."
        )
    return labels


def _incorrect_class(path: Path) -> int:
    """Find the detection head's class for an error. The commoner class comes first, and is
    nearly always CORRECT."""
    return int(not (path.is_file() and [line for _, line in read_lines(path)][:1] == ["INCORRECT"]))


def _backbone(name: str | None, is_mucgec: bool) -> tuple[Any, Tokenizer, int | None]:
    if name is None:
        raise GecpError(
            "A checkpoint of GECToR does not name its encoder. Give --backbone, such as "
            "FacebookAI/roberta-base, google-bert/bert-base-cased or xlnet/xlnet-base-cased."
        )

    def load(how: dict[str, Any]) -> tuple[Any, Tokenizer, int | None]:
        if not is_mucgec:
            return transformers.AutoConfig.from_pretrained(name, **how), *load_tokenizer(name, how)
        # The files of MuCGEC's StructBERT do not say that it is a BERT, nor that it keeps case.
        bert = {"tokenizer_type": "bert", "do_lower_case": False}
        config = transformers.BertConfig.from_pretrained(name, **how)
        return config, *load_tokenizer(name, how | bert)

    return load_pretrained(name, "an encoder", load)
