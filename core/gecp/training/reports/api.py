"""A run's report: one HTML page that needs nothing else, not even a script."""

from pathlib import Path

from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError


def report(
    run: str, out: str | Path, *, data: str | Path | None = None, metric: str | None = None
) -> Path:
    """With `data`, robustness is measured on it first. `metric` types the edits on dev."""
    from gecp.training.reports.page import render

    target = Path(out).expanduser()
    if target.suffix.lower() not in (".html", ".htm") or not target.parent.is_dir():
        raise GecpError(f"{out} must end in .html and lie in a folder that exists. Change --out.")
    page = render(run, data, metric)
    with atomic_write(target) as draft:
        draft.write_text(page, "utf-8", errors="xmlcharrefreplace")
    return target
