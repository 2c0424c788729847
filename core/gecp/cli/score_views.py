"""Prints scores, with the breakdowns that the user asked for."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from gecp.checkpoints.store import Json
from gecp.cli.output import percent, print_json, print_table, print_text
from gecp.corpora.scores import Score
from gecp.evaluation.analysis import Analysis

_COUNTS = ("precision", "recall", "tp", "fp", "fn")
_OUTCOMES = {"tp": "hit", "fp": "false alarm", "fn": "miss"}


@dataclass(frozen=True)
class Views:
    by_type: bool
    sentences: bool
    resamples: int | None
    seed: int = 0

    def show(
        self, systems: Sequence[tuple[str, Analysis]], json: bool, alarms: Score | None = None
    ) -> None:
        results: list[Json] = [{"hyp": name, **self._describe(each)} for name, each in systems]
        if alarms:
            results[0]["false_alarms"] = alarms.to_json()
        if json:
            print_json(results if len(results) > 1 else results[0])
            return
        for result in results:
            if len(results) > 1 and (self.sentences or self.by_type):
                print_text(f"{result['hyp']}\n")
            for sentence in result.get("sentences", ()):
                _print_sentence(sentence)
            if self.by_type:
                _print_scores("type", "F0.5", list(result["by_type"].items()))
                print()
        _print_scores("system", results[0]["metric"], [(r["hyp"], r) for r in results])
        print(*dict.fromkeys(result["signature"] for result in results), sep="\n")
        if alarms:
            print(f"\nFalse alarms: {format_false_alarms(alarms)}.")

    def _describe(self, analysis: Analysis) -> Json:
        result = analysis.score.to_json()
        if self.resamples:
            result["interval"] = analysis.interval(self.resamples, self.seed)
        if self.by_type:
            types = analysis.by_type().items()
            result["by_type"] = {kind: {"value": c.f05, **c.to_json()} for kind, c in types}
        if self.sentences:
            result["sentences"] = [
                asdict(report) | {"verdicts": [verdict._asdict() for verdict in report.verdicts]}
                for report in analysis.sentences()
            ]
        return result


def format_false_alarms(alarms: Score) -> str:
    return f"{alarms.value:.1%} of the clean sentences are changed"


def _print_scores(label: str, metric: str, rows: Sequence[tuple[str, Json]]) -> None:
    keys = [key for key in ("value", "interval", *_COUNTS) if rows and key in rows[0][1]]

    def cell(value: float | int | tuple[float, float]) -> str:
        if isinstance(value, tuple):
            return " to ".join(map(percent, value))
        return percent(value) if isinstance(value, float) else str(value)

    titles = {"value": metric, "interval": "95% interval"}
    header = [label, *(titles.get(key, key) for key in keys)]
    print_table(header, ([name, *(cell(row[key]) for key in keys)] for name, row in rows))


def _print_sentence(sentence: Json) -> None:
    if not sentence["verdicts"]:
        return
    print_text(f"{sentence['id']}\n  - {sentence['source']}\n  + {sentence['hypothesis']}")
    for verdict in sentence["verdicts"]:
        change = f"[{verdict['original']}] -> [{verdict['correction']}]"
        place = f"{verdict['start']}:{verdict['end']}"
        print_text(f"  {_OUTCOMES[verdict['outcome']]:11}  {place:7}  {change}  {verdict['type']}")
    print()
