"""`gecp train` and `gecp resume`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import percent, print_cycles, print_fields, print_json, print_table, print_text
from gecp.corpora.reading import Reading
from gecp.system.options import parse_overrides
from gecp.training.api import join_ranks

Text = str | None
Texts = list[str] | None

_ROLES = {"best": "best before it", "from": "--from"}


@options.reads_data
def train(
    lang: options.LangOption = None,
    method: Annotated[
        Text, Option(help="supervised (the default), csa, adversarial or gradient.")
    ] = None,
    model: Annotated[Text, Option(help="tagger (the default), seq2seq, esdesc or llm.")] = None,
    backbone: Annotated[Text, Option(help="A pretrained model's hub name or folder.")] = None,
    start: Annotated[Text, Option("--from", metavar="REF", help="Go on from a checkpoint.")] = None,
    train: Annotated[Texts, Option(metavar="DATA", help=f"Pairs: {options.DATA_HELP}")] = None,
    tune: Annotated[Text, Option(metavar="DATA", help="A small set of good pairs.")] = None,
    dev: Annotated[Text, Option(metavar="DATA", help="Pairs to select on.")] = None,
    text: Annotated[Texts, Option(metavar="FILE", help="Clean text, to pre-train on.")] = None,
    budget: Annotated[Text, Option(help="The whole run's wall time, such as 15m.")] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    recipe: Annotated[Text, Option(help="A recipe's name, or a TOML file.")] = None,
    name: Annotated[Text, Option(help="With a name, the same command again resumes.")] = None,
    licence: Annotated[Text, Option(help="Of the training files, for the registry.")] = None,
    assignments: Annotated[
        Texts, Option("--set", metavar="KEY=VALUE", help="Any setting, such as csa.cycles=3.")
    ] = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    metric: options.Metric = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    flags = {"metric": metric, "licence": licence, **reading}
    settings = {key: value for key, value in flags.items() if value is not None}
    run = gecp.train(
        lang,
        method,
        model=model,
        backbone=backbone,
        start=start,
        train=train or (),
        tune=tune,
        dev=dev,
        text=text or (),
        budget=budget,
        seed=seed,
        tokenizer=tokenizer,
        aligner=aligner,
        recipe=recipe,
        name=name,
        settings=settings | parse_overrides(assignments or ()),
    )
    _report(run, json)


def resume(
    run: Annotated[str, Argument(help="An id or a name from `gecp registry runs`.")],
    json: options.JsonFlag = False,
) -> None:
    _report(gecp.resume(run), json)


def _report(run: gecp.Run, json: bool) -> None:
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
    print_fields({"run": run.id, "checkpoint": run.checkpoint, "path": run.path, "dev": dev})
    if run.baselines:
        print()
        rows = [
            [
                own.checkpoint,
                ", ".join(_ROLES[role] for role in own.roles),
                percent(own.value),
                own.note,
            ]
            for own in run.baselines
        ]
        result = [run.checkpoint, "this run", percent(run.dev.value), ""]
        print_table(["checkpoint", "is", "dev", ""], [result, *rows])
    if run.verdict:
        print_text(f"\n{run.verdict}")
    # Outside an activated environment, the bare name would not be found.
    is_script = Path(sys.argv[0]).name == "gecp"
    program = shlex.quote(sys.argv[0]) if is_script and not shutil.which("gecp") else "gecp"
    sentence = shlex.quote(run.samples[0][0] if run.samples else "Your text")
    print_text(
        f"\nNext:\n  echo {sentence} | "
        f"{program} correct --lang {run.lang} --checkpoint {run.checkpoint}"
    )
