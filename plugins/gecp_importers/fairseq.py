"""Imports a checkpoint of fairseq, without fairseq."""

from pathlib import Path
from typing import Any

from pydantic import Field

from gecp import GecpError
from gecp.plugin import Imported, ImportJob, Options, log
from gecp.plugin.runs import flatten_settings
from gecp_engine.decoding import Codec, EncoderDecoderConfig, Spacing, TextVocabulary
from gecp_importers.fairseq_network import network_of
from gecp_importers.fairseq_tokens import UNKNOWN, read_dictionary, read_tokens
from gecp_torch import load_pickle, plain_settings
from gecp_torch.encoder_decoder import EncoderDecoder


class FairseqOptions(Options):
    dictionary: str | None = None
    """By default, the one beside the checkpoint."""
    target_dictionary: str | None = None
    """Where the target has its own."""
    codes: str | None = None
    """Of subword-nmt or fastBPE; or GPT-2's vocab.bpe, with encoder.json beside it."""
    bos: bool | None = None
    """Whether sentences began with <s> in training. By default, as the checkpoint says."""
    spacing: Spacing = "tokens"
    max_tokens: int = Field(128, ge=24)


class Fairseq:
    options = FairseqOptions

    def convert(self, job: ImportJob) -> Imported:
        options: FairseqOptions = job.options
        path = _checkpoint(Path(job.source).expanduser())
        weights, settings = _read(path)
        source = options.dictionary or _beside(path, settings.get("source_lang"))
        named = options.target_dictionary or options.dictionary
        target = named or _beside(path, settings.get("target_lang"))
        log.info(f"Dictionary: {' and '.join(dict.fromkeys(map(str, (source, target))))}")
        bos = bool(settings.get("prepend_bos")) if options.bos is None else options.bos
        dictionaries = read_dictionary(Path(source)), read_dictionary(Path(target))
        tokens = read_tokens(*dictionaries, Path(options.codes) if options.codes else None, bos)
        network = network_of(weights, settings, tokens, path)
        vocabulary = TextVocabulary(tokens.tokenizer, UNKNOWN, job.toolkit, options.spacing)
        description = EncoderDecoderConfig(
            backbone=None,
            shape=None,
            unknown=UNKNOWN,
            marks=0,
            max_tokens=options.max_tokens,
            beam=1,
            spacing=options.spacing,
        )
        EncoderDecoder(Codec(description, vocabulary, network.config()), network).write(job.out)
        return Imported("seq2seq")


def _checkpoint(path: Path) -> Path:
    if not path.is_dir():
        return path
    found = [*path.glob("checkpoint_best.pt")] or sorted(path.glob("*.pt"))
    if len(found) != 1:
        raise GecpError(f"{path} has {len(found)} .pt files. Give the checkpoint's own path.")
    return found[0]


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The weights, and the settings under the names of fairseq's flags."""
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


def _beside(checkpoint: Path, side: str | None) -> Path:
    for name in (f"dict.{side}.txt", "dict.txt"):
        if (found := checkpoint.with_name(name)).is_file():
            return found
    raise GecpError(
        f"No dictionary is beside {checkpoint}. Give --dictionary the dict.*.txt that "
        "fairseq-preprocess wrote."
    )
