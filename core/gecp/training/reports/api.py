"""`gecp.report`, which writes a run's report."""

from pathlib import Path

from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError


def report(
    run: str, out: str | Path, *, data: str | Path | None = None, metric: str | None = None
) -> Path:
    """Write a run's curves, errors and robustness as one HTML page.

    The page needs no other file and has no scripts. It is made from what the run recorded, so it
    needs no model unless `data` is given, and it works for an unfinished run too.

    Args:
        run: The run's id or name.
        out: The file to write. It must end in `.html` and lie in a folder that exists.
        data: A test set on which to measure the robustness of the base and the result first.
        metric: The metric that gives the edits on dev their types. The default is the run's.

    Returns:
        The path of the page.

    Raises:
        GecpError: The run is unknown or has finished no stage, or `out` is not such a file.

    Example:
        ```python
        run = gecp.train("en", "csa", train="train.tsv", dev="dev.tsv")
        gecp.report(run.id, "report.html")
        ```
    """
    from gecp.training.reports.page import render

    target = Path(out).expanduser()
    if target.suffix.lower() not in (".html", ".htm") or not target.parent.is_dir():
        raise GecpError(f"{out} must end in .html and lie in a folder that exists. Change --out.")
    page = render(run, data, metric)
    with atomic_write(target) as draft:
        draft.write_text(page, "utf-8", errors="xmlcharrefreplace")
    return target
