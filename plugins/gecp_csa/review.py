"""The training pairs that a CSA run never learned, for people to review. Many are mislabelled."""

import csv
import json
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gecp import GecpError
from gecp.plugin import atomic_write, home_folder
from gecp.plugin.commands import JsonFlag, escape_formula, print_fields, print_json
from gecp.plugin.runs import Json, open_store, read_json
from gecp_csa.sets import Failure, History, persistent

FILE = "unlearned.json"


@dataclass(frozen=True)
class Unlearned:
    id: str
    source: str
    reference: str
    output: str | None
    """The latest. Under `hard`, decoding may have stopped as soon as it was wrong."""
    kind: str
    """unlearned if the output was the same in every cycle, and otherwise uncertain."""
    distance: int | None
    """Between output and reference, in tokens."""


@dataclass(frozen=True)
class _Review:
    """The file that `describe` fills."""

    cycles: int
    searched: int
    pairs: list[Unlearned]


def describe(history: History, searched: int, is_brief: bool) -> Json:
    """The likeliest wrong labels come first: where the model keeps correcting what the reference
    leaves alone, and then where it is furthest from the reference."""

    def row(failure: Failure, kind: str) -> Unlearned:
        example = failure.example
        is_known = not (is_brief and failure.output == example.source)
        output, distance = (failure.output, failure.distance) if is_known else (None, None)
        return Unlearned(example.id, example.source, failure.gold, output, kind, distance)

    rows = [
        asdict(row(failure, kind))
        for kind, failures in zip(("unlearned", "uncertain"), persistent(history), strict=True)
        for failure in sorted(failures, key=lambda f: (f.example.erroneous, -f.distance))
    ]
    return {"cycles": len(history), "searched": searched, "pairs": rows}


def unlearned(run: str) -> list[Unlearned]:
    """The pairs that failed in every cycle of a run."""
    return _read(run).pairs


def command(
    run: Annotated[str, Argument(help="A CSA run's id or name.")],
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .csv or .jsonl.")],
    json_: JsonFlag = False,
) -> None:
    if out.suffix.lower() not in (".csv", ".jsonl"):
        raise GecpError(f"{out} must end in .csv or .jsonl. Give --out another name.")
    found, is_csv = _read(run), out.suffix.lower() == ".csv"
    encoding = "utf-8-sig" if is_csv else "utf-8"  # Spreadsheets need the mark to read Chinese.
    with atomic_write(out) as draft, draft.open("w", encoding=encoding, newline="") as stream:
        if is_csv:
            writer = csv.writer(stream)
            writer.writerow(field.name for field in fields(Unlearned))
            writer.writerows(map(escape_formula, astuple(pair)) for pair in found.pairs)
        else:
            stream.writelines(
                json.dumps(asdict(pair), ensure_ascii=False) + "\n" for pair in found.pairs
            )
    kinds = [pair.kind for pair in found.pairs]
    counts = {kind: kinds.count(kind) for kind in ("unlearned", "uncertain")}
    (print_json if json_ else print_fields)(
        counts | {"searched": found.searched, "cycles": found.cycles}
    )


def _read(run: str) -> _Review:
    file = home_folder() / "runs" / open_store().run(run).id / FILE
    advice = "Restore it from a copy, or train again."
    if not file.is_file() or (found := read_json(file, _Review, advice)).cycles < 2:
        raise GecpError(
            f"Run {run} has not looked for failures in its training pairs twice on this machine, "
            "so nothing shows what it never learns. Run --method csa for two cycles or more, "
            "without csa.control or csa.noise."
        )
    return found
