"""`gecp attack` and `gecp robustness`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.options import flag, named_files
from gecp.cli.output import percent, print_fields, print_json, print_result, print_table, print_text
from gecp.corpora.writing import check_destination, write_corpus
from gecp.system.options import parse_overrides

_SHARED = options.READING | {
    "lang": options.LangOption,
    "seed": flag("Seed the attack. The same seed gives the same set. The default is 0.", kind=int),
    "random": flag("Attack random positions, which needs no victim.", kind=bool, name="--random"),
    "train": flag("Let the mapping and the reverse model learn from these pairs.", "DATA"),
}


@options.forwards(
    victim=flag("Attack this checkpoint's vulnerable words. The default is best.", "REF"),
    count=flag("Make exactly this many perturbations in each sentence.", kind=int),
    **_SHARED,
)
def attack(
    name: Annotated[str, Option("--attack", help="Run this attack, such as mapping or synonym.")],
    data: options.Data,
    out: Annotated[Path, Option(metavar="FILE", help="Write the set to this .m2 or .jsonl file.")],
    assignments: options.Assignments = None,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    settings = parse_overrides(assignments or ())
    files = [value for value in settings.values() if isinstance(value, str)]
    check_destination(out, inputs=[data, flags.get("train"), *files])
    corpus = options.read_data(data, flags)
    attacked = gecp.attack(name, corpus, settings=settings, **flags)
    write_corpus(attacked.corpus, out, attacked.toolkit)
    print_result(attacked.to_json(), json)


_ATTACKS = "Run this attack. It may repeat. The default is the language's, and atk-1 to atk-3."


@options.forwards(
    attacks=flag(_ATTACKS, kind=list[str], name="--attack"),
    files=flag("Score on a set made elsewhere. It may repeat.", "[NAME=]FILE", list[str], "--file"),
    victim=flag("Aim at this checkpoint instead of a frozen set's victim or the first REF.", "REF"),
    metric=options.Metric,
    engine=options.EngineOption,
    critic=options.Critic,
    **_SHARED,
)
def robustness(
    refs: Annotated[list[str], Argument(metavar="REF...", help="Give ids, folders or best.")],
    data: options.Data,
    assignments: options.Assignments = None,
    decoding: options.DecodingOption = None,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    corpus, files = options.read_data(data, flags), named_files(flags.pop("files", ()))
    settings = parse_overrides(assignments or ())
    flags["decoding"] = parse_overrides(decoding or ())
    reports = gecp.robustness(refs, corpus, files=files, settings=settings, **flags)
    if json:
        print_json([report.to_json() for report in reports])
    else:
        _print_scores(reports)
        _print_examples(reports)


def _print_scores(reports: Sequence[gecp.Robustness]) -> None:
    rows: list[list[str]] = []

    def add(name: str, values: Sequence[Sequence[float | None]]) -> None:
        for report, numbers in zip(reports, values, strict=True):
            cells = [*map(percent, numbers), *["-"] * (5 - len(numbers))]
            rows.append([name if report is reports[0] else "", report.checkpoint, *cells])

    add("clean", [[report.clean.value] for report in reports])
    for name in reports[0].attacks:
        results = (report.attacks[name] for report in reports)
        add(name, [[a.score.value, a.paper.value, a.tr, a.sr, a.kept] for a in results])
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
