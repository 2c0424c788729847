"""`gecp attack` and `gecp robustness`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.options import named_files
from gecp.cli.output import percent, print_fields, print_json, print_table, print_text
from gecp.corpora.reading import Reading
from gecp.corpora.writing import check_destination, write_corpus
from gecp.system.options import parse_overrides

Data = Annotated[str, Option("--data", metavar="DATA", help=options.DATA_HELP)]
Seed = Annotated[int, Option(help="One seed gives one set.")]
Random = Annotated[bool, Option("--random", help="Attack random positions, with no victim.")]
Train = Annotated[
    str | None,
    Option(metavar="DATA", help="Pairs for the mapping and the reverse model to learn from."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="An attack's setting, such as mapping.zeta=0.2."),
]


@options.reads_data
def attack(
    name: Annotated[str, Option("--attack", help="Such as mapping, synonym or backtranslation.")],
    data: Data,
    out: Annotated[Path, Option(metavar="FILE", help="The attacked data: .m2 or .jsonl.")],
    lang: options.LangOption = None,
    victim: Annotated[str, Option(metavar="REF", help="Whose weak spots to attack.")] = "best",
    count: Annotated[int | None, Option(help="Exactly so many changes in a sentence.")] = None,
    seed: Seed = 0,
    random: Random = False,
    train: Train = None,
    assignments: Settings = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    settings = parse_overrides(assignments or ())
    files = [value for value in settings.values() if isinstance(value, str)]
    check_destination(out, inputs=[data, train, *files])
    made = gecp.attack(
        name,
        gecp.read_corpus(data, **reading),
        lang=lang,
        victim=victim,
        count=count,
        seed=seed,
        random=random,
        train=train,
        settings=settings,
    )
    write_corpus(made.corpus, out, made.toolkit)
    (print_json if json else print_fields)(made.to_json())


@options.reads_data
def robustness(
    refs: Annotated[list[str], Argument(metavar="REF...", help="Ids or folders, or best.")],
    data: Data,
    lang: options.LangOption = None,
    attacks: Annotated[
        list[str] | None,
        Option("--attack", help="Repeat it. Default: the language's, and atk-1 to 3."),
    ] = None,
    files: Annotated[
        list[str] | None,
        Option("--file", metavar="[NAME=]FILE", help="A set made elsewhere. Repeat it."),
    ] = None,
    victim: Annotated[
        str | None,
        Option(metavar="REF", help="Default: that of the frozen sets, or the first REF."),
    ] = None,
    seed: Seed = 0,
    random: Random = False,
    train: Train = None,
    assignments: Settings = None,
    metric: options.Metric = None,
    engine: options.EngineOption = "auto",
    critic: options.Critic = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    reports = gecp.robustness(
        refs,
        gecp.read_corpus(data, **reading),
        lang=lang,
        attacks=attacks,
        files=named_files(files or ()),
        victim=victim,
        seed=seed,
        random=random,
        train=train,
        settings=parse_overrides(assignments or ()),
        metric=metric,
        engine=engine,
        critic=critic,
    )
    if json:
        print_json([report.to_json() for report in reports])
    else:
        _print_scores(reports)
        _print_examples(reports)


def _print_scores(reports: Sequence[gecp.Robustness]) -> None:
    rows: list[list[str]] = []

    def add(name: str, values: Sequence[Sequence[float | None]]) -> None:
        for report, own in zip(reports, values, strict=True):
            cells = [*map(percent, own), *["-"] * (5 - len(own))]
            rows.append([name if report is reports[0] else "", report.checkpoint, *cells])

    add("clean", [[report.clean.value] for report in reports])
    for name in reports[0].attacks:
        found = (report.attacks[name] for report in reports)
        add(name, [[a.score.value, a.paper.value, a.tr, a.sr, a.kept] for a in found])
    add("average", [[report.average, report.paper_average] for report in reports])
    print_table(["set", "checkpoint", "reprojected", "paper", "TR", "SR", "kept"], rows)
    averaged = ", ".join(reports[0].averaged)
    print_text(f"\nScores are {reports[0].clean.metric}. The average is of {averaged}.")


def _print_examples(reports: Sequence[gecp.Robustness]) -> None:
    for report in reports:
        for name in report.averaged:
            for example in report.attacks[name].broken[:1]:
                print_text(f"\n{name} breaks {report.checkpoint}:")
                print_fields({f"  {key}": text for key, text in example._asdict().items()})
