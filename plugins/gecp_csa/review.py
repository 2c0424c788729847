"""Lists the training pairs that a CSA run never learned. Many of them are mislabelled."""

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
from gecp_csa.sets import Failure, History, persistent_failures

FILE = "unlearned.json"


@dataclass(frozen=True)
class Unlearned:
    """A training pair that failed in every cycle of a run."""

    id: str
    source: str
    reference: str
    output: str | None
    """This is the model's latest output. It is None if `hard` stopped decoding at the first
    error."""
    kind: str
    """This is `unlearned` if the output was the same in every cycle, and otherwise `uncertain`."""
    distance: int | None
    """This is the edit distance between the output and the reference, in tokens."""


@dataclass(frozen=True)
class _Review:
    """The content of `unlearned.json`."""

    cycles: int
    searched: int
    pairs: list[Unlearned]


def to_json(history: History, searched: int, until_wrong: bool) -> Json:
    """Return the content of `unlearned.json`.

    The likeliest wrong labels come first: the pairs where the model keeps editing a sentence that
    the reference leaves alone, and then those where the output is furthest from the reference.
    """

    def row(failure: Failure, kind: str) -> Unlearned:
        example = failure.example
        is_known = not (until_wrong and failure.output == example.source)
        output, distance = (failure.output, failure.distance) if is_known else (None, None)
        return Unlearned(example.id, example.source, failure.gold, output, kind, distance)

    rows = [
        row(failure, kind)
        for kind, failures in persistent_failures(history).items()
        for failure in sorted(failures, key=lambda f: (f.example.erroneous, -f.distance))
    ]
    return asdict(_Review(len(history), searched, rows))


def unlearned(run: str) -> list[Unlearned]:
    """Return the training pairs that failed in every cycle of a CSA run.

    Args:
        run: The id or name of a CSA run.

    Returns:
        The `unlearned` pairs and then the `uncertain` ones. Within each kind, the pairs that are
        likeliest to be mislabelled come first.

    Raises:
        GecpError: If the run has not looked for failures in at least two cycles on this machine.

    Example:
        ```python
        for pair in gecp_csa.unlearned("my run")[:20]:
            print(pair.source, pair.reference, pair.output, sep=" | ")
        ```
    """
    return _read(run).pairs


def command(
    run: Annotated[str, Argument(help="A CSA run's id or name.")],
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .csv or .jsonl.")],
    json_: JsonFlag = False,
) -> None:
    if out.suffix.lower() not in (".csv", ".jsonl"):
        raise GecpError(f"{out} must end in .csv or .jsonl. Give --out another name.")
    review, is_csv = _read(run), out.suffix.lower() == ".csv"
    encoding = "utf-8-sig" if is_csv else "utf-8"  # Spreadsheets need a BOM to read Chinese.
    with atomic_write(out) as draft, draft.open("w", encoding=encoding, newline="") as stream:
        if is_csv:
            writer = csv.writer(stream)
            writer.writerow(field.name for field in fields(Unlearned))
            writer.writerows(map(escape_formula, astuple(pair)) for pair in review.pairs)
        else:
            for pair in review.pairs:
                stream.write(json.dumps(asdict(pair), ensure_ascii=False) + "\n")
    kinds = [pair.kind for pair in review.pairs]
    counts: Json = {kind: kinds.count(kind) for kind in ("unlearned", "uncertain")}
    counts |= {"searched": review.searched, "cycles": review.cycles}
    (print_json if json_ else print_fields)(counts)


def _read(run: str) -> _Review:
    file = home_folder() / "runs" / open_store().run(run).id / FILE
    advice = "Restore it from a copy, or train again."
    if not file.is_file() or (review := read_json(file, _Review, advice)).cycles < 2:
        raise GecpError(
            f"Run {run} has not looked for failures in its training pairs twice on this machine, "
            "so nothing shows what it never learns. Run --method csa for two cycles or more, "
            "without csa.control or csa.noise."
        )
    return review
