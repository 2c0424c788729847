"""`gecp explain`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import escape_on_terminal, print_json, print_table
from gecp.correction.explanations import Attention, Explanation, Round
from gecp.evaluation.pages.rendering import check_page, write_page
from gecp.text.edits import TokenEdit

MAX_CHARACTERS = 1000  # The heat map of a longer text is too large to read.
_MIN_SHOWN = 0.05  # A rejected edit with a lower confidence is only in the JSON.
_STRONGEST = 3  # A terminal lists this many of the subwords that were attended to.
_HEADER = "word", "tag", "confidence", "applied"


def explain(
    text: Annotated[str, Argument(help="Explain the correction of this sentence.")],
    lang: options.LangOption = None,
    checkpoint: options.Checkpoint = "best",
    out: Annotated[Path | None, Option(help="Also write an HTML page with heat maps.")] = None,
    tokenized: Annotated[bool, Option("--tokenized", help="Read a tokenized sentence.")] = False,
    threshold: options.Threshold = None,
    engine: options.EngineOption = "torch",
    json: options.JsonFlag = False,
) -> None:
    if not text.strip() or len(text) > MAX_CHARACTERS:
        raise gecp.GecpError(f"Give a sentence of 1 to {MAX_CHARACTERS:,} characters to explain.")
    if out:
        check_page(out, "--out")
    corrector = gecp.load(checkpoint, lang, engine=engine)
    explanations = corrector.explain(text, tokenized=tokenized, threshold=threshold)
    (result,) = corrector.correct([text], tokenized=tokenized, threshold=threshold, typed=False)
    if out:
        values = {"result": result, "explanations": explanations, "header": _HEADER, "rows": _rows}
        template = Path(__file__).parent / "pages" / "explanation.html"
        write_page(template, out, "How the model corrects", **values)
    if json:
        sentences = [*map(asdict, explanations)]
        print_json({"source": text, "corrected": result.corrected, "sentences": sentences})
    else:
        _print(explanations)
        print(escape_on_terminal(f"Result: {result.corrected}"))


def _print(explanations: Sequence[Explanation]) -> None:
    for explanation in explanations:
        for number, step in enumerate(explanation.rounds, 1):
            print(escape_on_terminal(f"Round {number}: {' '.join(step.words)}"))
            if rows := _rows(step):
                print_table(_HEADER, rows)
            print("" if rows else "No edit.\n")
        for attention in explanation.attention:
            print_table(["output", "attends most to"], _strongest(attention))
            print()


def _rows(step: Round) -> list[list[str]]:
    rejected = (edit for edit in step.rejected if edit.confidence >= _MIN_SHOWN)
    edits = sorted([*step.applied, *rejected], key=lambda edit: (edit.start, edit.end))
    return [
        [
            _place(step.words, e),
            _tag(e),
            f"{e.confidence:.2f}",
            "yes" if e in step.applied else "no",
        ]
        for e in edits
    ]


def _place(words: Sequence[str], edit: TokenEdit) -> str:
    if edit.start < edit.end:
        return " ".join(words[edit.start : edit.end])
    return f"(after {words[edit.start - 1]})" if edit.start else "(start)"


def _tag(edit: TokenEdit) -> str:
    """Give the model's own tag with what it writes, or else name the operation."""
    new = " ".join(edit.words)
    if edit.type:
        return edit.type if edit.type.endswith(new) else f"{edit.type} → {new}"
    return f"{'INSERT' if edit.start == edit.end else 'REPLACE'} {new}" if new else "DELETE"


def _strongest(attention: Attention) -> Iterator[list[str]]:
    for subword, row in zip(attention.output, attention.weights, strict=True):
        ranked = sorted(zip(row, attention.source, strict=True), reverse=True)[:_STRONGEST]
        yield [subword, "  ".join(f"{source} {weight:.2f}" for weight, source in ranked)]
