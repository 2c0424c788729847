"""Turns fairseq's dictionaries and BPE codes into one tokenizer for source and target."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from gecp import GecpError
from gecp.plugin import TextFile
from gecp_engine.decoding import NO_WORD

BEGIN, PAD, END, UNKNOWN = range(4)
# With a space in it, a name is no word that a user's text could hold.
_SPECIAL = ("<s >", "<pad >", "</s >")
_CONTINUES, _ENDS = "@@", "</w>"

Merges = list[tuple[str, str]]


@dataclass(frozen=True)
class Tokens:
    tokenizer: Tokenizer
    source_rows: list[int]
    """For each id, its row in the source's table. An id that the dictionary lacks is unknown."""
    target_rows: list[int]
    sizes: tuple[int, int]
    """The sizes of the two dictionaries, including the four special symbols."""


def read_dictionary(path: Path) -> list[str]:
    symbols = []
    for number, line in TextFile.open(path).lines():
        symbol, _, count = line.rstrip().removesuffix(" #fairseq:overwrite").rpartition(" ")
        if line.strip() and not (symbol and count.isdecimal()):
            raise GecpError(
                f"{path}, line {number}: a dictionary has a token, a space and a count on each "
                "line. Give the dict.*.txt that fairseq-preprocess wrote."
            )
        symbols += [symbol] * bool(symbol)
    return symbols


def read_tokens(
    source: Sequence[str], target: Sequence[str], codes: Path | None, bos: bool
) -> Tokens:
    is_numbered = 2 * sum(map(str.isdecimal, source)) > len(source)
    _check_kind(source, codes, is_numbered)
    merges = _read_merges(codes) if codes else []
    rename: Callable[[str], str] = str
    pieces: Iterable[str] = (piece for pair in merges for piece in (*pair, "".join(pair)))
    unknown = NO_WORD
    if codes and is_numbered:
        names = _read_encoder(codes)
        rename, pieces = lambda symbol: names.get(symbol, f"{symbol} "), names.values()
        unknown = "<unk >"
    elif codes:
        rename, unknown = _with_end_mark, NO_WORD + _ENDS
    sides = [[*_SPECIAL, unknown, *map(rename, symbols)] for symbols in (source, target)]
    ids = {name: n for n, name in enumerate(dict.fromkeys([*sides[1], *sides[0], *pieces]))}
    if missing := next((pair for pair in merges if "".join(pair) not in ids), None):
        raise GecpError(
            f"encoder.json lacks {''.join(missing)!r} of {codes}. Give a matching pair."
        )

    if not codes:
        tokenizer = Tokenizer(models.WordLevel(ids, unknown))
    elif is_numbered:
        tokenizer = Tokenizer(models.BPE(ids, merges))
        tokenizer.decoder = decoders.ByteLevel()
    else:
        tokenizer = Tokenizer(models.BPE(ids, merges, unk_token=unknown, end_of_word_suffix=_ENDS))
        tokenizer.decoder = decoders.BPEDecoder(_ENDS)
    by_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.pre_tokenizer = by_bytes if is_numbered else pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens([*_SPECIAL, *[unknown] * is_numbered])
    tokenizer.post_processor = processors.TemplateProcessing(
        single=["BEGIN"] * bos + ["$A", "END"],
        special_tokens=[
            {"id": name, "ids": [number], "tokens": [_SPECIAL[number]]}
            for name, number in (("BEGIN", BEGIN), ("END", END))
        ],
    )
    rows = [{name: row for row, name in enumerate(side)} for side in sides]
    source_rows, target_rows = ([side.get(name, UNKNOWN) for name in ids] for side in rows)
    return Tokens(tokenizer, source_rows, target_rows, (len(sides[0]), len(sides[1])))


def _check_kind(symbols: Sequence[str], codes: Path | None, is_numbered: bool) -> None:
    if 10 * sum(symbol.startswith("▁") for symbol in symbols) > len(symbols):
        raise GecpError(
            "The dictionary is of SentencePiece, which this importer does not read. Convert the "
            "model for transformers, and use `gecp import transformers`."
        )
    is_split = 50 * sum(symbol.endswith(_CONTINUES) for symbol in symbols) > len(symbols)
    if not codes and (is_split or is_numbered):
        wanted = (
            "GPT-2's vocab.bpe, with encoder.json beside it" if is_numbered else "its BPE codes"
        )
        raise GecpError(f"The dictionary holds subwords. Give --codes {wanted}.")
    if codes and not (is_numbered or any(symbol.endswith(_CONTINUES) for symbol in symbols)):
        raise GecpError("The dictionary holds whole words, and no subword. Leave out --codes.")


def _with_end_mark(symbol: str) -> str:
    """fairseq marks every subword but a word's last, whereas the codes mark the last one."""
    continues = symbol.endswith(_CONTINUES) and symbol != _CONTINUES
    return symbol.removesuffix(_CONTINUES) if continues else symbol + _ENDS


def _read_merges(path: Path) -> Merges:
    merges = []
    for number, line in TextFile.open(path).lines():
        parts = line.strip(" ").split(" ")
        if line.startswith("#version") or not line.strip():
            continue
        if len(parts) not in (2, 3) or parts[1] == _ENDS:
            raise GecpError(
                f"{path}, line {number}: this is no merge of fastBPE, of GPT-2, or of subword-nmt "
                "from its format 0.2 on. Give the codes that split the training data."
            )
        merges.append((parts[0], parts[1]))
    return list(dict.fromkeys(merges))


def _read_encoder(codes: Path) -> dict[str, str]:
    """Return the subword that each number in the dictionary stands for."""
    candidates = map(codes.with_name, ("encoder.json", "vocab.json"))
    files = [file for file in candidates if file.is_file()]
    try:
        return {str(number): name for name, number in json.loads(files[0].read_bytes()).items()}
    except (IndexError, ValueError, AttributeError):
        raise GecpError(f"GPT-2's encoder.json must be beside {codes}. Put it there.") from None
