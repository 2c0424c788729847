"""`gecp.report`, which writes a run's report."""

from pathlib import Path

from gecp.corpora.memory import Data
from gecp.evaluation.pages.rendering import check_page


def report(
    run: str, out: str | Path, *, data: Data | None = None, metric: str | None = None
) -> Path:
    """Write a run's curves, errors and robustness as one HTML page.

    The page needs no other file and has no scripts. It is made from what the run recorded, so it
    needs no model unless `data` is given, and it works for an unfinished run too.

    Args:
        run: The run's id or name.
        out: The file to write. It must end in `.html` and lie in a folder that exists.
        data: A test set on which to measure the robustness of the base and the result first.
            An attack that would have to train a model is left out, with a notice.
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
    from gecp.training.reports.page import write_report

    target = Path(out).expanduser()
    check_page(target, "--out")
    write_report(run, target, data, metric)
    return target
