"""Fills a template, and writes the page."""

from pathlib import Path

from gecp.evaluation.pages import charts
from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError


def is_page(file: Path) -> bool:
    return file.suffix.lower() in (".html", ".htm")


def check_page(file: Path, flag: str) -> None:
    if not (is_page(file) and file.parent.is_dir()):
        raise GecpError(f"{file} must end in .html and lie in a folder that exists. Change {flag}.")


def write_page(template: Path, out: Path, title: str, **values: object) -> None:
    """The template may extend `base.html`, and import from `macros.html`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["frame"] = charts
    page = environment.get_template(template.name).render(title=title, **values)
    with atomic_write(out) as draft:
        draft.write_text(page, "utf-8", errors="xmlcharrefreplace")
