"""Writes a new plugin: a package that installs, works, and passes its contract."""

import re
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from string import Template

from gecp.extensions.catalog import catalog
from gecp.extensions.hooks import KINDS
from gecp.system.atomic import atomic_write, require_new_folder
from gecp.system.errors import GecpError, unknown_name_error

_TEMPLATES = Path(__file__).parent / "templates"
_SECTION = re.compile(r"^#### (.+)\n", re.MULTILINE)


def kinds() -> list[str]:
    """List the scaffolds. Each is named after its kind of component, except `neural-model`."""
    return sorted(path.stem for path in _TEMPLATES.glob("*.txt") if path.stem != "package")


def write_plugin(name: str, template: str, out: Path | None) -> Path:
    """Write the package, and return its folder, which is `gecp-NAME` by default."""
    if template not in kinds():
        raise unknown_name_error("kind", template, kinds())
    kind = template.removeprefix("neural-")
    name = re.sub(r"^gecp[-_]", "", name)
    if not re.fullmatch(r"[a-z](-?[a-z0-9]|_[a-z0-9]){0,39}", name):
        raise GecpError(
            f"{name!r} cannot name a plugin. Use up to 40 small letters, digits and hyphens, "
            "and begin with a letter."
        )
    module = f"gecp_{name.replace('-', '_')}"
    if name in catalog().specs(kind) or find_spec(module):
        raise GecpError(f"An installed plugin already has the name {name!r}. Choose another.")
    folder = (out or Path(f"gecp-{name}")).absolute()
    require_new_folder(folder)
    title = re.sub(r"[-_]", "", name.title()) + kind.title()
    values = {"name": name, "module": module, "Class": title, "kind": kind, "hook": KINDS[kind]}
    values |= {"Kind": kind.title(), "version": version("gecp")}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder) as draft:
        for file, text in (_files("package", values) | _files(template, values)).items():
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            (draft / file).write_text(text, "utf-8")
    return folder


def _files(template: str, values: dict[str, str]) -> dict[str, str]:
    """Fill in a template, which holds several files, each under a line with its path."""
    text = Template((_TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(values)
    parts = _SECTION.split(text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))
