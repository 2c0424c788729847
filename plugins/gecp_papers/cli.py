"""The command `gecp reproduce`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gecp
from gecp.plugin import atomic_write, find_checkpoint, log
from gecp.plugin.attacks import check_attacks
from gecp.plugin.commands import (
    latex_table,
    markdown_table,
    named_files,
    parse_overrides,
    print_table,
    unique_pairs,
)
from gecp_papers.papers import Paper, check_names
from gecp_papers.tables import caption, lay_out
from gecp_papers.training import Plan

Texts = list[str] | None

_SYSTEM = Option("--system", metavar="NAME", help="Run only this system. It may repeat.")
_VARIANT = Option("--variant", help="For csa: self, hard or adversarial. Default: all three.")
_FROM = Option("--from", metavar="SYSTEM=REF", help="Take this checkpoint as a system's base.")
_BACKBONE = Option("--backbone", metavar="SYSTEM=MODEL", help="Give a system another backbone.")
_FILE = Option("--file", metavar="[NAME=]FILE", help="An attacked copy of the test set.")
_SET = Option("--set", metavar="KEY=VALUE", help="A setting for every run.")


def reproduce(
    name: Annotated[str, Argument(metavar="PAPER", help="Give csa or esdesc.")],
    train: Annotated[list[str], Option(metavar="DATA", help="Training pairs. It may repeat.")],
    dev: Annotated[str, Option(metavar="DATA", help="Pairs to select on.")],
    test: Annotated[str, Option(metavar="DATA", help="Pairs to report on.")],
    budget: Annotated[str, Option(help="Train each system for this long, such as 15m.")],
    out: Annotated[Path, Option(help="Write PAPER.md and PAPER.tex into this folder.")],
    lang: Annotated[str, Option(help="Use this language.")] = "en",
    systems: Annotated[Texts, _SYSTEM] = None,
    variants: Annotated[Texts, _VARIANT] = None,
    starts: Annotated[Texts, _FROM] = None,
    backbones: Annotated[Texts, _BACKBONE] = None,
    full_size: Annotated[bool, Option("--full-size", help="Use the recipes for a GPU.")] = False,
    attacks: Annotated[Texts, Option("--attack", help="Default: the language's.")] = None,
    files: Annotated[Texts, _FILE] = None,
    assignments: Annotated[Texts, _SET] = None,
) -> None:
    paper, corpus = Paper.read(name, lang), gecp.read_corpus(test)
    refs, models = _by_system("--from", starts or ()), _by_system("--backbone", backbones or ())
    check_names("system", [*(systems or ()), *refs, *models], paper.systems)
    if variants and not paper.variants:
        raise gecp.GecpError(f"The paper {name} post-trains no system. Leave out --variant.")
    check_names("variant", variants or (), paper.variants)
    sets = named_files(files or ())
    attacks = check_attacks(lang, attacks, sets, train[0], corpus)
    common = {"lang": lang, "train": train, "dev": dev, "budget": budget}
    post = {variant: paper.variants[variant] for variant in variants or paper.variants}
    plan = Plan(common | parse_overrides(assignments or ()), post, full_size, out)
    bases = {
        key: find_checkpoint(refs[key], lang)
        if key in refs
        else plan.base_settings(paper.systems[key], models.get(key))
        for key in systems or paper.systems
    }
    out.mkdir(parents=True, exist_ok=True)

    trained = [row for key, base in bases.items() for row in plan.train(paper.systems[key], base)]
    paths = [row.checkpoint.path for row in trained]
    reports = gecp.robustness(
        paths, corpus, attacks=attacks, files=sets, train=train[0], reuse=True
    )
    header, rows = lay_out(paper, trained, reports, list(corpus))
    remark = caption(paper, lang, corpus.name, reports[0])
    markdown = f"{markdown_table(header, rows, numeric=True)}\n\n{remark}"
    for suffix, text in {"md": markdown, "tex": latex_table(header, rows)}.items():
        with atomic_write(out / f"{name}.{suffix}") as draft:
            draft.write_text(text + "\n", "utf-8")
    print_table(header, rows)
    log.info(f"{remark}\nWrote {out / name}.md and .tex.")


def _by_system(flag: str, given: Sequence[str]) -> dict[str, str]:
    parts = [text.partition("=") for text in given]
    if not all(system and value for system, _, value in parts):
        raise gecp.GecpError(f"{flag} takes a system's name, an equals sign and a value.")
    return unique_pairs(flag, ((system, value) for system, _, value in parts))
