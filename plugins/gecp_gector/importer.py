"""Imports the bare state dict that GECToR saves."""

from pathlib import Path
from typing import Any

import transformers
from pydantic import Field
from tokenizers import Tokenizer
from torch import Tensor

from gecp import GecpError
from gecp.plugin import Imported, ImportJob, Options, TextFile, log
from gecp_gector.labels import KEEP, VERB, is_label
from gecp_gector.network import GectorConfig, GectorSubwords, Network
from gecp_torch import (
    encoder_from_config,
    find_mismatch,
    load_pickle,
    load_pretrained,
    load_tokenizer,
)

_NAMES = {
    "text_field_embedder.token_embedder_bert.bert_model.": "encoder.",
    "tag_labels_projection_layer._module.": "label_head.",
    "tag_detect_projection_layer._module.": "detect_head.",
}
_UNUSED = "encoder.pooler.", "encoder.embeddings.position_ids"
_TABLES = "encoder.embeddings.word_embeddings.weight", "encoder.word_embedding.weight"


class GectorImportOptions(Options):
    backbone: str | None = None
    """The encoder that the checkpoint was trained from. Only its configuration and tokenizer are
    read."""
    dictionary: str | None = None
    """The path of `labels.txt`. By default, it is looked for beside the checkpoint and in
    `vocabulary/`."""
    verbs: str | None = None
    """The path of `verb-form-vocab.txt`. By default, it is looked for in the same places."""
    keep_bias: float | None = Field(None, ge=-1, le=1)
    """The bias that is added to the probability of `$KEEP`. The default is the published one:
    0.1 for BERT, and otherwise 0.2."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The minimum error probability, which becomes the checkpoint's threshold. The default is
    the published one: 0.41 for BERT, and otherwise 0.5."""
    rounds: int = Field(5, ge=1)
    """The most rounds of correction."""
    leading_space: bool = True
    """Whether RoBERTa saw each word with the space before it. Set it to false for a model of
    GECToR's first release, which split each word alone."""


class GectorImporter:
    options = GectorImportOptions

    def convert(self, job: ImportJob) -> Imported:
        options: GectorImportOptions = job.options
        path = Path(job.source).expanduser()
        weights = _read_weights(path)
        labels_file = _find_file(options.dictionary, path, "labels.txt", "--dictionary")
        labels = _read_labels(labels_file, len(weights["label_head.weight"]))
        has_verbs = any(label.startswith(VERB) for label in labels)
        verbs = (
            _find_file(options.verbs, path, "verb-form-vocab.txt", "--verbs") if has_verbs else None
        )
        backbone, tokenizer, unknown = _backbone(options.backbone)
        start = tokenizer.encode("$START", add_special_tokens=False).ids
        start = start[: GectorSubwords.max_pieces]
        table_sizes = (len(weights[name]) for name in _TABLES if name in weights)
        rows = next(table_sizes, backbone.vocab_size)
        if rows > backbone.vocab_size:  # GECToR has added `$START` as a token.
            start, backbone.vocab_size = [tokenizer.get_vocab_size()], rows
        bias, threshold = (0.1, 0.41) if backbone.model_type == "bert" else (0.2, 0.5)
        bias = bias if options.keep_bias is None else options.keep_bias
        threshold = threshold if options.threshold is None else options.threshold
        config = GectorConfig(
            labels=labels,
            verbs=_read_verbs(verbs) if verbs else {},
            start=start,
            unknown=unknown or 0,
            leading_space=options.leading_space,
            detections=len(weights["detect_head.weight"]),
            incorrect=_incorrect_class(labels_file.with_name("d_tags.txt")),
            keep_bias=bias,
            rounds=options.rounds,
        )
        network = Network(config, GectorSubwords(tokenizer, config), encoder_from_config(backbone))
        if problem := find_mismatch(network, weights):
            raise GecpError(
                f"{path} does not fit {options.backbone}: {problem}. "
                "Give the --backbone that it was trained from."
            )
        network.load_state_dict(weights)
        network.write(job.out)
        log.info(f"The keep bias is {bias}, and the threshold {threshold}.")
        return Imported("gector", threshold)


def _read_weights(path: Path) -> dict[str, Tensor]:
    state, weights = load_pickle(path), {}
    for name, tensor in state.items() if isinstance(state, dict) else ():
        for old, new in _NAMES.items():
            name = str(name).replace(old, new)
        if isinstance(tensor, Tensor) and not name.startswith(_UNUSED):
            weights[name] = tensor.float()
    if not {"label_head.weight", "detect_head.weight"} <= weights.keys():
        raise GecpError(
            f"{path} lacks GECToR's two heads. Give a .th file that its train.py wrote."
        )
    return weights


def _find_file(named: str | None, checkpoint: Path, name: str, flag: str) -> Path:
    near = checkpoint.with_name(name), checkpoint.parent / "vocabulary" / name
    if path := Path(named) if named else next(filter(Path.is_file, near), None):
        return path
    raise GecpError(f"No {name} is beside {checkpoint}. Give it with {flag}.")


def _lines(path: Path) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in TextFile.open(path).lines() if line.strip()]


def _read_labels(path: Path, count: int) -> list[str]:
    lines = _lines(path)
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


def _read_verbs(path: Path) -> dict[str, str]:
    verbs: dict[str, str] = {}
    for number, line in _lines(path):
        words, _, tags = line.rpartition(":")
        old, _, new = words.partition("_")
        if not (old and new.split() == [new] and "_" in tags):
            raise GecpError(
                f"{path}, line {number}: expected the form go_goes:VB_VBZ. Correct that line."
            )
        verbs.setdefault(f"{old} {tags}", new)
    return verbs


def _incorrect_class(path: Path) -> int:
    """Find the detection head's class for an error. The commoner class comes first, and is
    nearly always CORRECT."""
    return int(not (path.is_file() and [line for _, line in _lines(path)][:1] == ["INCORRECT"]))


def _backbone(name: str | None) -> tuple[Any, Tokenizer, int | None]:
    if name is None:
        raise GecpError(
            "A checkpoint of GECToR does not name its encoder. Give --backbone, such as "
            "FacebookAI/roberta-base, google-bert/bert-base-cased or xlnet/xlnet-base-cased."
        )

    def load(how: dict[str, Any]) -> tuple[Any, Tokenizer, int | None]:
        return transformers.AutoConfig.from_pretrained(name, **how), *load_tokenizer(name, how)

    return load_pretrained(name, "an encoder", load)
