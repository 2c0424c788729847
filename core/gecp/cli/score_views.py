"""Prints scores, with the breakdowns that the user asked for."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import chain
from pathlib import Path

from gecp.checkpoints.store import Json
from gecp.cli.output import percent, print_json, print_table, print_text, write_csv
from gecp.corpora.scores import Score
from gecp.correction.type_limits import type_names
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.pages.rendering import is_page, write_page

_COUNTS = ("precision", "recall", "tp", "fp", "fn")
_COLUMNS = (
    "system id outcome type start end original correction source hypothesis reference".split()
)


class Outcome(StrEnum):
    tp = "hit"
    fp = "false-alarm"
    fn = "miss"


def is_of_type(kind: str, wanted: Sequence[str] | None) -> bool:
    return not wanted or not type_names(kind).isdisjoint(wanted)


@dataclass(frozen=True)
class Listing:
    """Which edits to list, and where. Without a file, a filter asks for a printed list."""

    asked: bool
    types: Sequence[str] | None = None
    outcomes: Sequence[Outcome] | None = None
    file: Path | None = None

    @property
    def is_printed(self) -> bool:
        return self.asked or bool((self.types or self.outcomes) and not self.file)

    def sentences(self, analysis: Analysis) -> list[Json]:
        outcomes = {outcome.name for outcome in self.outcomes or Outcome}
        reports = analysis.sentences()
        kept = (
            [
                v._asdict()
                for v in r.verdicts
                if v.outcome in outcomes and is_of_type(v.type, self.types)
            ]
            for r in reports
        )
        return [asdict(r) | {"verdicts": own} for r, own in zip(reports, kept, strict=True)]

    def write(self, systems: Sequence[tuple[str, Analysis]], out: Path) -> None:
        records = [self._records(name, analysis) for name, analysis in systems]
        if not is_page(out):
            write_csv(out, _COLUMNS, ([r[key] for key in _COLUMNS] for r in chain(*records)))
            return
        described = [
            {"number": n, "name": name, "signature": a.score.signature, "types": _by_type(own)}
            for n, ((name, a), own) in enumerate(zip(systems, records, strict=True))
        ]
        outcomes = [outcome.value for outcome in self.outcomes or Outcome]
        template = Path(__file__).parent / "pages" / "errors.html"
        write_page(template, out, "Edits by error type", systems=described, outcomes=outcomes)

    def _records(self, system: str, analysis: Analysis) -> list[Json]:
        return [
            {"system": system, "reference": example.references[0], **sentence, **verdict}
            | {"outcome": Outcome[verdict["outcome"]].value}
            for example, sentence in zip(analysis.examples, self.sentences(analysis), strict=True)
            for verdict in sentence["verdicts"]
        ]


def _by_type(records: Sequence[Json]) -> list[tuple[str, list[Json]]]:
    """Group the records, with the most frequent type first."""
    groups: dict[str, list[Json]] = {}
    for record in records:
        groups.setdefault(record["type"], []).append(record)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


@dataclass(frozen=True)
class Views:
    by_type: bool
    listing: Listing
    resamples: int | None
    seed: int = 0

    def show(
        self,
        systems: Sequence[tuple[str, Analysis]],
        json: bool,
        extra: Json | None = None,
    ) -> None:
        """`extra` is added to the JSON of the first system."""
        results: list[Json] = [{"hyp": name, **self._describe(each)} for name, each in systems]
        results[0] |= extra or {}
        if self.listing.file:
            self.listing.write(systems, self.listing.file)
        if json:
            print_json(results if len(results) > 1 else results[0])
            return
        for result in results:
            if len(results) > 1 and (self.listing.is_printed or self.by_type):
                print_text(f"{result['hyp']}\n")
            for sentence in result.get("sentences", ()):
                _print_sentence(sentence)
            if self.by_type:
                _print_scores("type", "F0.5", list(result["by_type"].items()))
                print()
        _print_scores("system", results[0]["metric"], [(r["hyp"], r) for r in results])
        print(*dict.fromkeys(result["signature"] for result in results), sep="\n")

    def _describe(self, analysis: Analysis) -> Json:
        result = analysis.score.to_json()
        if self.resamples:
            result["interval"] = analysis.interval(self.resamples, self.seed)
        if self.by_type:
            types = analysis.by_type().items()
            result["by_type"] = {kind: {"value": c.f05, **c.to_json()} for kind, c in types}
        if self.listing.is_printed:
            result["sentences"] = self.listing.sentences(analysis)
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
        outcome = Outcome[verdict["outcome"]].replace("-", " ")
        print_text(f"  {outcome:11}  {place:7}  {change}  {verdict['type']}")
    print()
