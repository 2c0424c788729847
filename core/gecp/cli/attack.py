"""`gecp attack` and `gecp robustness`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.options import flag, named_files
from gecp.cli.output import percent, print_fields, print_json, print_result, print_table, print_text
from gecp.corpora.writing import check_destination, write_corpus
from gecp.evaluation.attacks.gains import Gain, before_and_after, gains
from gecp.evaluation.table import LEVEL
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
    refs: Annotated[list[str], Argument(metavar="REF...", help="Give checkpoints, or one run.")],
    data: options.Data,
    assignments: options.Assignments = None,
    decoding: options.DecodingOption = None,
    reuse: options.Reuse = True,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    corpus, files = options.read_data(data, flags), named_files(flags.pop("files", ()))
    settings = parse_overrides(assignments or ())
    flags |= {"decoding": parse_overrides(decoding or ()), "reuse": reuse}
    of_run = before_and_after(refs[0]) if len(refs) == 1 and refs != ["best"] else None
    reports = gecp.robustness(of_run or refs, corpus, files=files, settings=settings, **flags)
    tests = gains(*reports) if of_run else {}
    if json:
        records = [report.to_json() for report in reports]
        records[-1] |= {"gains": {name: asdict(g) for name, g in tests.items()}} if tests else {}
        print_json(records)
        return
    _print_scores(reports)
    _print_examples(reports)
    if tests:
        _print_gains(tests)


def _print_scores(reports: Sequence[gecp.Robustness]) -> None:
    rows: list[list[str]] = []

    def add(name: str, values: Sequence[Sequence[float | None]]) -> None:
        for report, numbers in zip(reports, values, strict=True):
            cells = [str(report.threshold), *map(percent, numbers), *["-"] * (5 - len(numbers))]
            rows.append([name if report is reports[0] else "", report.checkpoint, *cells])

    add("clean", [[report.clean.value] for report in reports])
    for name in reports[0].attacks:
        results = (report.attacks[name] for report in reports)
        add(name, [[a.paper.value, a.score.value, a.tr, a.sr, a.kept] for a in results])
    add("average", [[report.paper_average, report.average] for report in reports])
    print_table(
        ["set", "checkpoint", "threshold", "paper", "reprojected", "TR", "SR", "kept"], rows
    )
    print_text(
        f"\nScores are {reports[0].clean.metric}. The average is of "
        f"{', '.join(reports[0].averaged)}.\nCompare `paper` with the clean score. `reprojected` "
        "also counts each undone perturbation as a hit."
    )


def _print_gains(tests: Mapping[str, Gain]) -> None:
    def answer(gain: Gain) -> str:
        if gain.p_value >= LEVEL:
            return "no clear effect"
        return "they helped" if gain.difference > 0 else "they hurt"

    rows = [
        [
            name if name == "clean" else f"attacked, {name}",
            f"{100 * gain.difference:+.2f}",
            " to ".join(map(percent, gain.interval)),
            f"{gain.p_value:.3f}",
            answer(gain),
        ]
        for name, gain in tests.items()
    ]
    print()
    print_table(["the cycles", "gain", "95% interval", "p", ""], rows)
    print_text(
        "\nThe p-values have Holm's correction. This tests one seed, and has no control for the "
        "extra steps: see `gecp study`."
    )


def _print_examples(reports: Sequence[gecp.Robustness]) -> None:
    for report in reports:
        for name in report.averaged:
            for example in report.attacks[name].broken[:1]:
                print_text(f"\n{name} breaks {report.checkpoint}:")
                print_fields({f"  {key}": text for key, text in example._asdict().items()})
