"""Reads the code blocks and the commands of the manual's pages."""

import re
from dataclasses import dataclass

from support import ROOT

PAGES = ["README.md", *sorted(str(p.relative_to(ROOT)) for p in (ROOT / "docs").rglob("*.md"))]


@dataclass(frozen=True)
class Command:
    line: str
    output: str | None
    """The standard output that the page shows for it, or None in a block that shows none."""


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", read(page), re.DOTALL)


def commands(page):
    """The lines of a page's `sh` blocks, and the `$` lines of its `console` blocks, in order."""
    listed = []
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", read(page), re.DOTALL):
        block = block.replace("\\\n", " ")
        if kind == "sh":
            listed += [Command(line, None) for line in block.splitlines() if line]
        else:
            steps = re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
            listed += [Command(*step.split("\n", 1)) for step in steps]
    return listed
