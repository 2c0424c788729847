"""`gecp train`, `gecp resume` and `gecp report`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.options import flag
from gecp.cli.output import percent, print_cycles, print_fields, print_json, print_table, print_text
from gecp.cli.score_views import format_false_alarms
from gecp.system.options import parse_overrides
from gecp.training.api import join_ranks

Run = Annotated[str, Argument(help="Name the run by an id or a name from `gecp registry runs`.")]

_ROLES = {"best": "best before it", "from": "--from"}
# `gecp.train` has no parameter for these flags.
_AS_SETTINGS = "metric", "licence", "max_false_alarms", "track", *options.READING


@options.forwards(
    lang=options.LangOption,
    method=flag(
        "Train with this method: supervised (the default), csa, csa-paper, adversarial, gradient "
        "or ensemble."
    ),
    model=flag("Train this architecture: tagger (the default), seq2seq, esdesc or llm."),
    backbone=flag("Start from the pretrained model with this hub name or folder."),
    start=flag("Continue from this checkpoint.", "REF", name="--from"),
    train=flag(
        f"Train on this corpus. {options.DATA_HELP} The flag may repeat.", "DATA", list[str]
    ),
    tune=flag("Fine-tune on this small set of high-quality pairs.", "DATA"),
    dev=flag("Select thresholds and checkpoints on these pairs.", "DATA"),
    text=flag(
        "Pre-train on synthetic errors in this clean text. It may repeat.", "FILE", list[str]
    ),
    teacher=flag("Learn from this checkpoint's corrections of the --unlabelled text.", "REF"),
    unlabelled=flag(
        "Have the teacher or bifi correct these sentences. It may repeat.", "FILE", list[str]
    ),
    clean=flag("Count false alarms on these correct sentences, and limit them.", "FILE"),
    max_false_alarms=flag(
        "Choose a threshold that changes at most this share of the clean sentences, such as 2%.",
        "SHARE",
    ),
    budget=flag("Limit the whole run to this wall time, such as 15m."),
    seed=flag("Seed all random choices with this number. The default is 0.", kind=int),
    recipe=flag("Read settings from this named recipe or TOML file."),
    name=flag("Name the run, so that the same command again resumes it."),
    track=flag("Send curves to tensorboard, mlflow or wandb. It may repeat.", "NAME", list[str]),
    licence=flag("Record this licence for the training files."),
    tokenizer=options.Tokenizer,
    aligner=options.Aligner,
    metric=options.Metric,
    **options.READING,
)
def train(
    assignments: options.Assignments = None, json: options.JsonFlag = False, **flags: Any
) -> None:
    settings = {key: flags.pop(key) for key in _AS_SETTINGS if key in flags}
    _print_run(gecp.train(settings=settings | parse_overrides(assignments or ()), **flags), json)


def resume(run: Run, json: options.JsonFlag = False) -> None:
    _print_run(gecp.resume(run), json)


@options.forwards(
    data=flag("Measure robustness on this corpus first.", "DATA", name="--data"),
    metric=flag("Type the edits by this metric instead of the run's."),
)
def report(
    run: Run,
    out: Annotated[Path, Option(metavar="FILE.html", help="Write the page to this file.")],
    **flags: Any,
) -> None:
    print(gecp.report(run, out, **flags))


def _print_run(run: gecp.Run, json: bool) -> None:
    if not join_ranks().leads:
        return
    if json:
        print_json(run.to_json())
        return
    if run.cycles:
        print_cycles(run.cycles, run.checkpoint)
    if run.remark:
        print_text(run.remark, end="\n\n")
    for source, corrected in run.samples:
        print_text(f"- {source}\n+ {corrected}", end="\n\n")
    dev = f"{run.dev.metric} {percent(run.dev.value)}"
    fields = {"run": run.id, "checkpoint": run.checkpoint, "path": run.path, "dev": dev}
    if run.false_alarms:
        fields["false alarms"] = format_false_alarms(run.false_alarms)
    print_fields(fields)
    if run.baselines:
        print()
        rows = [[run.checkpoint, "this run", percent(run.dev.value), ""]]
        for baseline in run.baselines:
            roles = ", ".join(_ROLES[role] for role in baseline.roles)
            rows.append([baseline.checkpoint, roles, percent(baseline.value), baseline.note])
        print_table(["checkpoint", "is", "dev", ""], rows)
    if run.verdict:
        print_text(f"\n{run.verdict}")
    # Outside an activated environment, the bare name would not be found.
    is_script = Path(sys.argv[0]).name == "gecp"
    program = shlex.quote(sys.argv[0]) if is_script and not shutil.which("gecp") else "gecp"
    sentence = shlex.quote(run.samples[0][0] if run.samples else "Your text")
    command = f"{program} correct --lang {run.lang} --checkpoint {run.checkpoint}"
    print_text(f"\nNext:\n  echo {sentence} | {command}")
