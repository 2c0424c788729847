"""`gecp compare`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.cli import options, score
from gecp.cli.output import percent, print_fields, print_json, print_table, print_text
from gecp.cli.score_views import is_of_type
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.api import analyze_outputs, benchmark_for, checkpoint_for
from gecp.evaluation.differences import Difference, differences
from gecp.evaluation.outputs import OutputCache

_REFS = Argument(metavar="[A B]", help="Name two checkpoints, by id, alias or folder.")
_GOLD = Option("--gold", "--data", metavar="DATA", help=f"Score on this. {options.DATA_HELP}")
_HYP = Option(metavar="FILE", help="Give system A's output, then B's, in place of checkpoints.")
_SENTENCES = Option("--sentences", help="List the sentences that are better or worse in A.")


@options.forwards(hyp_encoding=score.HYP_ENCODING, **score.SCORING)
def compare(
    gold: Annotated[str, _GOLD],
    refs: Annotated[list[str] | None, _REFS] = None,
    hyp: Annotated[list[str] | None, _HYP] = None,
    sentences: Annotated[bool, _SENTENCES] = False,
    types: score.Types = None,
    resamples: score.Resamples = RESAMPLES,
    seed: score.Seed = 0,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    if len(names := refs or hyp or []) != 2 or (refs and hyp):
        raise gecp.GecpError("Give --hyp twice, once for each system, or else two checkpoints.")
    if hyp:
        a, b = score.analyze_files(options.read_data(gold, flags), hyp, flags)
    elif "hyp_encoding" in flags:
        raise gecp.GecpError("--hyp-encoding is for files of output. Leave it out.")
    else:
        corpus = options.read_data(gold, flags)
        first = checkpoint_for(corpus, names[0], flags.pop("lang", None))
        second = checkpoint_for(corpus, names[1], first.manifest.lang)
        benchmark = benchmark_for(first, corpus, **flags)
        a, b = (analyze_outputs(OutputCache(each), benchmark) for each in (first, second))
    result, is_listed = a.compare(b, resamples, seed), sentences or types
    found = differences(a, b) if is_listed else []
    found = [d for d in found if any(is_of_type(kind, types) for kind in d.types)]
    if json:
        record = {"metric": a.score.metric, **asdict(result), "signature": a.score.signature}
        print_json(record | ({"sentences": [*map(asdict, found)]} if is_listed else {}))
        return
    if is_listed:
        _print_differences(found)
    fields: dict[str, object] = {
        "A": f"{percent(a.score.value)}  {names[0]}",
        "B": f"{percent(b.score.value)}  {names[1]}",
        "A minus B": percent(result.difference),
        "95% interval": " to ".join(map(percent, result.interval)),
        "p": f"{result.p_value:.4f} (two-sided, {resamples:,} resamples)",
        "signature": a.score.signature,
    }
    print_fields(fields)


def _print_differences(found: Sequence[Difference]) -> None:
    for d in found:
        print_text(f"{d.id}: A is {'better' if d.gain > 0 else 'worse'} ({', '.join(d.types)})")
        for label, text in {"source": d.source, "gold": d.reference, "A": d.a, "B": d.b}.items():
            print_text(f"  {label:6}  {text}")
        print()
    seen = Counter((kind, gain > 0) for d in found for kind, gain in d.types.items())
    rows = ([kind, seen[kind, True], seen[kind, False]] for kind in sorted({k for k, _ in seen}))
    print_table(["type", "A is better", "A is worse"], rows)
    print()
