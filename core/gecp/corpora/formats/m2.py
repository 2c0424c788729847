"""The M2 format: an `S` line of tokens, then one `A` line for each gold edit."""

import re
from collections.abc import Iterator, Sequence

from gecp.corpora.corpus import Example, GoldEdit
from gecp.corpora.formats.records import NO_ERROR, NOT_ANNOTATED
from gecp.system.textfile import TextFile
from gecp.text.edits import TokenEdit, apply_to_words

EMPTY = "-NONE-"
_TARGET_LINE = re.compile(r"T(\d+)(?:-A\d+)?(?:\s|$)")


def is_source_line(line: str) -> bool:
    return line.startswith("S ") or line.rstrip() == "S"


def read_m2(file: TextFile) -> Iterator[Example]:
    block: list[tuple[int, str]] = []
    for number, line in file.lines():
        line = line.strip()
        if is_source_line(line):
            if block:
                yield _example(file, block)
            block = [(number, line)]
        elif block and (line.startswith("A ") or _TARGET_LINE.match(line)):
            block.append((number, line))
        elif line and (block or "|||" in line) and not line.startswith("I "):
            raise file.error(number, "an M2 block is one 'S ' line and then its 'A ' lines.")
    if block:
        yield _example(file, block)


def format_m2(example: Example) -> str:
    """Format an example with gold edits as an M2 block, followed by a blank line."""
    words, annotators = example.source.split(), example.gold or ()
    targets = [
        f"T{annotator} {reference}"
        for annotator, reference in enumerate(example.references)
        if reference != _reference(words, annotators[annotator])
    ]
    rows = [] if annotators else [("-1 -1", "NA", EMPTY, 0)]
    for annotator, edits in enumerate(annotators):
        if not edits:
            rows.append(("-1 -1", "noop", EMPTY, annotator))
        for edit in edits:
            corrections = "||".join(correction or EMPTY for correction in edit.corrections)
            # A bar at the edge of the field would read as part of the separator.
            corrections = re.sub(r"^(?=\|)|(?<=\|)$", " ", corrections)
            rows.append((f"{edit.start} {edit.end}", edit.type or "OTHER", corrections, annotator))
    lines = [f"A {a}|||{b}|||{c}|||REQUIRED|||{EMPTY}|||{d}" for a, b, c, d in rows]
    return "\n".join([f"S {' '.join(words)}", *targets, *lines, "\n"])


def _example(file: TextFile, block: list[tuple[int, str]]) -> Example:
    first, words = block[0][0], block[0][1].split()[1:]
    annotators: dict[int, list[GoldEdit]] = {}
    unannotated = False
    # ChERRANT pools the edits of several alignments, so only its T lines give the references.
    targets: dict[int, str] = {}
    for number, line in block[1:]:
        if target := _TARGET_LINE.match(line):
            targets[int(target[1])] = " ".join(line[target.end() :].split())
            continue
        try:
            span, kind, rest = line[2:].split("|||", 2)
            text, _, _, annotator = rest.rsplit("|||", 3)
            start, end = map(int, span.split())
            index = int(annotator)
        except ValueError:
            problem = "expected 'A start end|||type|||correction|||REQUIRED|||-NONE-|||annotator'."
            raise file.error(number, problem) from None
        if kind == "NA" or text.replace(" ", "") == NOT_ANNOTATED:
            unannotated = True
            continue
        edits = annotators.setdefault(index, [])
        if kind == "noop" or start == end == -1 or text.replace(" ", "") == NO_ERROR:
            continue
        if not 0 <= start <= end:
            raise file.error(number, f"{start} to {end} is not a span of tokens. Fix the offsets.")
        if end > len(words):
            problem = "an edit lies outside its sentence."
            file.warn_once(number, f"{problem} As in the M2 scorer, such edits do not count.")
            continue
        corrections = tuple("" if c.strip() == EMPTY else c.strip() for c in text.split("||"))
        edits.append(GoldEdit(start, end, corrections, kind))
    ordered = sorted(annotators.items()) if annotators or unannotated else [(0, [])]
    gold = tuple(tuple(edits) for _, edits in ordered)
    references = tuple(
        targets[index] if edits and index in targets else _reference(words, edits)
        for index, edits in ordered
    )
    return Example(f"{file.path.name}:{first}", " ".join(words), references, True, gold)


def _reference(words: list[str], edits: Sequence[GoldEdit]) -> str:
    known = (edit for edit in edits if edit.has_correction)
    changes = (TokenEdit(e.start, e.end, tuple(e.corrections[0].split())) for e in known)
    return " ".join(apply_to_words(words, changes))
