"""The command `gecp study`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from gecp import GecpError
from gecp.plugin.commands import (
    DecodingOption,
    JsonFlag,
    LangOption,
    named_files,
    parse_overrides,
    percent,
    print_json,
    print_table,
    unique_pairs,
)
from gecp_csa.studies import running
from gecp_csa.studies.summary import MEASURES, Measure, Result
from gecp_csa.studies.variants import NAMED, Settings, named

Text = str | None
Texts = list[str] | None

_VARIANTS = f"{', '.join(NAMED)}; a method; or 'NAME KEY=VALUE...'. Default: self, hard, control."
_SWEEP = Option("--sweep", metavar="KEY=A,B", help="A setting's values to try, as in csa.p=2,3.")
_FROM = Option("--from", metavar="REF", help="The base checkpoint. Without it, one is trained.")
_SET = Option("--set", metavar="KEY=VALUE", help="A setting for every run.")
_DATA = Option("--data", metavar="DATA", help="The data to score on. Default: dev.")
_FILE = Option("--file", metavar="[NAME=]FILE", help="An attacked set to score on.")


def study(
    lang: LangOption = None,
    variants: Annotated[Texts, Option("--variant", help=_VARIANTS)] = None,
    sweeps: Annotated[Texts, _SWEEP] = None,
    seeds: Annotated[int, Option(min=1, help="Runs of each variant.")] = 3,
    start: Annotated[Text, _FROM] = None,
    model: Annotated[Text, Option(help="The base's architecture.")] = None,
    backbone: Annotated[Text, Option(help="The base's pretrained model.")] = None,
    train: Annotated[Texts, Option(metavar="DATA", help="Training pairs.")] = None,
    tune: Annotated[Text, Option(metavar="DATA", help="A small set of good pairs.")] = None,
    dev: Annotated[Text, Option(metavar="DATA", help="Pairs to select on.")] = None,
    recipe: Annotated[Text, Option(help="Settings for every run.")] = None,
    assignments: Annotated[Texts, _SET] = None,
    data: Annotated[Text, _DATA] = None,
    attacks: Annotated[Texts, Option("--attack", help="Default: the language's.")] = None,
    files: Annotated[Texts, _FILE] = None,
    attack_train: Annotated[Text, Option(metavar="DATA", help="For attacks to learn from.")] = None,
    against: Annotated[Text, Option(help="Default: the control, or else the base.")] = None,
    decoding: DecodingOption = None,
    json: JsonFlag = False,
) -> None:
    flags: dict[str, Any] = {"lang": lang, "from": start, "model": model, "backbone": backbone}
    flags |= {"train": train, "tune": tune, "dev": dev}
    results = running.study(
        {key: value for key, value in flags.items() if value} | parse_overrides(assignments or ()),
        unique_pairs("--variant", map(_variant, variants or ())),
        recipe=recipe,
        sweeps=unique_pairs("--sweep", map(_sweep, sweeps or ())),
        seeds=seeds,
        against=against,
        data=data,
        attacks=attacks,
        files=named_files(files or ()),
        attack_train=attack_train,
        decoding=parse_overrides(decoding or ()),
    )
    if json:
        print_json([asdict(result) for result in results])
    else:
        _print(results)


def _variant(text: str) -> tuple[str, Settings]:
    try:
        name, *assignments = shlex.split(text)
    except ValueError:
        raise GecpError(f"--variant takes a name and any KEY=VALUE, not {text!r}.") from None
    settings = named(name) if name in NAMED or not assignments else {}
    return name, settings | parse_overrides(assignments)


def _sweep(text: str) -> tuple[str, list[Any]]:
    key, equals, values = text.partition("=")
    if not (equals and values):
        raise GecpError(f"--sweep takes KEY=A,B, such as csa.p=2,3,4, not {text!r}.")
    whole = parse_overrides([f"all=[{values}]"])["all"]  # This is a string unless it is TOML.
    each = (parse_overrides([f"one={value}"])["one"] for value in values.split(","))
    return key.strip(), whole if isinstance(whole, list) else list(each)


def _print(results: Sequence[Result]) -> None:
    def spread(measure: Measure) -> str:
        mean = percent(measure.mean)
        return mean if measure.spread is None else f"{mean} ±{percent(measure.spread)}"

    def rounded(value: float | None, digits: int) -> str | None:
        return None if value is None else f"{value:,.{digits}f}"

    print_table(
        ["variant", "seeds", "steps", *MEASURES, "IPS clean", "IPS paper"],
        (
            [r.variant, len(r.runs) or None, rounded(r.steps, 0)]
            + [spread(measure) for measure in r.measures().values()]
            + [rounded(r.ips[name], 0) for name in ("clean", "paper")]
            for r in results
        ),
    )
    print()
    rows = []
    for r in results:
        for name, measure in r.measures().items():
            if contrast := measure.contrast:
                difference = f"{100 * contrast.difference:+.2f}"
                interval = " to ".join(f"{100 * end:+.2f}" for end in contrast.interval)
                p_values = rounded(contrast.p_sentences, 3), rounded(contrast.p_seeds, 3)
                rows.append([r.variant, r.against, name, difference, interval, *p_values])
    header = "variant", "against", "measure", "difference", "95% interval"
    print_table([*header, "p, sentences", "p, seeds"], rows)
