"""The commands `gecp ensemble`, `gecp combine` and `gecp average`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gecp_ensemble
from gecp.plugin import Checkpoint, atomic_write, log
from gecp.plugin.commands import JsonFlag, LangOption, print_fields, print_json, print_text

Refs = Annotated[list[str], Argument(metavar="REF...", help="Give ids, aliases or folders.")]
Dev = Annotated[
    str | None,
    Option(metavar="DATA", help="Learn from these pairs which edits to trust, instead of voting."),
]
Votes = Annotated[
    int | None, Option(help="Keep the edits that this many systems make. Default: a majority.")
]
_HYP = Option("--hyp", metavar="FILE", help="Combine this system's output. The flag repeats.")
_DEV_HYP = Option("--dev-hyp", metavar="FILE", help="Give each system's output on --dev, in order.")
_OUT = Option(metavar="FILE", help="Write to this file instead of standard output.")
_TOKENIZED = Option("--tokenized/--raw", help="Say whether spaces split the source's tokens.")


def ensemble(
    refs: Refs,
    dev: Dev = None,
    votes: Votes = None,
    lang: LangOption = None,
    json: JsonFlag = False,
) -> None:
    _announce(gecp_ensemble.ensemble(refs, dev, votes=votes, lang=lang), json)


def average(refs: Refs, lang: LangOption = None, json: JsonFlag = False) -> None:
    _announce(gecp_ensemble.average(refs, lang=lang), json)


def combine(
    lang: Annotated[str, Option(help="Use this language, such as en or zh.")],
    source: Annotated[Path, Option(metavar="FILE", help="Read the sentences, one on each line.")],
    hypotheses: Annotated[list[Path], _HYP],
    out: Annotated[Path | None, _OUT] = None,
    dev: Dev = None,
    dev_hypotheses: Annotated[list[Path] | None, _DEV_HYP] = None,
    votes: Votes = None,
    tokenized: Annotated[bool | None, _TOKENIZED] = None,
) -> None:
    lines = gecp_ensemble.combine(
        source,
        hypotheses,
        lang,
        dev=dev,
        dev_hypotheses=dev_hypotheses or (),
        votes=votes,
        tokenized=tokenized,
    )
    text = "".join(f"{line}\n" for line in lines)
    if out is None:
        print_text(text, end="")
        return
    with atomic_write(out) as draft:
        draft.write_text(text, "utf-8", newline="")


def _announce(checkpoint: Checkpoint, json: bool) -> None:
    (print_json if json else print_fields)({"checkpoint": checkpoint.id, "path": checkpoint.path})
    log.info(
        f"Score it on data that it was not fitted on: gecp evaluate {checkpoint.id} --data DATA"
    )
