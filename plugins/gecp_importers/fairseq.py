"""Imports a checkpoint of fairseq, without fairseq."""

from pathlib import Path
from typing import Any

from pydantic import Field

from gecp import GecpError
from gecp.plugin import Imported, ImportJob, Options, log
from gecp.plugin.runs import flatten_settings
from gecp_engine.decoding import Spacing
from gecp_importers.fairseq_network import convert_network
from gecp_importers.fairseq_tokens import UNKNOWN, read_dictionary, read_tokens
from gecp_torch import load_pickle, plain_settings
from gecp_torch.encoder_decoder import EncoderDecoder


class FairseqOptions(Options):
    dictionary: str | None = None
    """The path of the `dict.*.txt` file. By default, it is looked for beside the checkpoint."""
    target_dictionary: str | None = None
    """The path of the target's dictionary, if the target has one of its own."""
    codes: str | None = None
    """The path of the BPE codes of subword-nmt or fastBPE, or of GPT-2's `vocab.bpe` with
    `encoder.json` beside it."""
    bos: bool | None = None
    """Whether sentences began with `<s>` in training. By default, the checkpoint decides."""
    spacing: Spacing = "tokens"
    """Whether the model learned from ordinary `prose`, or from `tokens` with spaces between
    them."""
    max_tokens: int = Field(128, ge=24)
    """A sentence with more subwords than this is read in chunks."""


class Fairseq:
    options = FairseqOptions

    def convert(self, job: ImportJob) -> Imported:
        options: FairseqOptions = job.options
        path = _find_checkpoint(Path(job.source).expanduser())
        weights, settings = _read(path)
        source = options.dictionary or _find_dictionary(path, settings.get("source_lang"))
        named = options.target_dictionary or options.dictionary
        target = named or _find_dictionary(path, settings.get("target_lang"))
        log.info(f"Dictionary: {' and '.join(dict.fromkeys(map(str, (source, target))))}")
        bos = bool(settings.get("prepend_bos")) if options.bos is None else options.bos
        dictionaries = read_dictionary(Path(source)), read_dictionary(Path(target))
        tokens = read_tokens(*dictionaries, Path(options.codes) if options.codes else None, bos)
        network = convert_network(weights, settings, tokens, path)
        fields = options.model_dump(include={"spacing", "max_tokens"})
        fields |= {"backbone": None, "unknown": UNKNOWN}
        EncoderDecoder.imported(network, tokens.tokenizer, job.toolkit, **fields).write(job.out)
        return Imported("seq2seq")


def _find_checkpoint(path: Path) -> Path:
    if not path.is_dir():
        return path
    files = [*path.glob("checkpoint_best.pt")] or sorted(path.glob("*.pt"))
    if len(files) != 1:
        raise GecpError(f"{path} has {len(files)} .pt files. Give the checkpoint's own path.")
    return files[0]


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the weights, and the settings under the names of fairseq's flags."""
    state = load_pickle(path)
    state = state if isinstance(state, dict) else {}
    sections = plain_settings(state.get("cfg")) or {"model": plain_settings(state.get("args"))}
    if not (isinstance(state.get("model"), dict) and isinstance(sections.get("model"), dict)):
        raise GecpError(
            f"{path} is no checkpoint of fairseq: it lacks `model`, or both `args` and `cfg`. "
            "Give a file that fairseq-train wrote."
        )
    settings = flatten_settings(sections["model"]) | flatten_settings(sections.get("task") or {})
    return state["model"], {key.replace(".", "_"): value for key, value in settings.items()}


def _find_dictionary(checkpoint: Path, side: str | None) -> Path:
    for name in (f"dict.{side}.txt", "dict.txt"):
        if (path := checkpoint.with_name(name)).is_file():
            return path
    raise GecpError(
        f"No dictionary is beside {checkpoint}. Give --dictionary the dict.*.txt that "
        "fairseq-preprocess wrote."
    )
