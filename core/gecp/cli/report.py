"""`gecp report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gecp


def report(
    run: Annotated[str, Argument(help="A run's id or name.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")],
    data: Annotated[
        str | None, Option("--data", metavar="DATA", help="Measure robustness on this first.")
    ] = None,
    metric: Annotated[str | None, Option(help="What types the edits. Default: the run's.")] = None,
) -> None:
    print(gecp.report(run, out, data=data, metric=metric))
