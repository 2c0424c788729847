"""The markup of NUCLE and of CGED. Neither is well-formed XML, so patterns read them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gecp.corpora.corpus import Example
from gecp.corpora.formats.records import make_example
from gecp.system.textfile import MAX_LINE, TextFile
from gecp.text.edits import Edit, apply
from gecp.text.language.splitting import Splitting

_PARAGRAPH = re.compile(r"<(P|TITLE)>\n?(.*?)\n?</\1>", re.DOTALL)
_ANNOTATION = re.compile(r"<ANNOTATION\b.*?</ANNOTATION>", re.DOTALL)
_MISTAKE = re.compile(
    r'<MISTAKE start_par="(\d+)" start_off="(\d+)" end_par="(\d+)" end_off="(\d+)">\s*'
    r"<TYPE>(.*?)</TYPE>\s*<CORRECTION>(.*?)</CORRECTION>",
    re.DOTALL,
)
_PAIR = re.compile(r"<TEXT\b[^>]*>(.*?)</TEXT>\s*<CORRECTION>(.*)", re.DOTALL)


class _Essays(Splitting):
    abbreviations = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "e.g", "i.e", "al", "u.s"})


def sgml_layout(top: list[str]) -> str | None:
    if any(line.startswith("<DOC nid=") for line in top):
        return "nucle"
    return "cged" if any(line.startswith("<TEXT id=") for line in top) else None


def read_cged(file: TextFile) -> Iterator[Example]:
    for number, block in _blocks(file, "<TEXT", "</CORRECTION>"):
        if not (pair := _PAIR.match(block)):
            raise file.error(number, "expected <TEXT>...</TEXT> and then <CORRECTION>.")
        yield make_example(f"{file.path.name}:{number}", pair[1], [pair[2]])


def read_nucle(file: TextFile) -> Iterator[Example]:
    """Split essays into sentences, each with one reference per annotator."""
    for number, essay in _blocks(file, "<DOC", "</DOC>"):
        paragraphs = [match[2] for match in _PARAGRAPH.finditer(essay)]
        annotators = [_edits(file, number, a, paragraphs) for a in _ANNOTATION.findall(essay)]
        count = 0
        for index, text in enumerate(paragraphs):
            edits = [by_paragraph[index] for by_paragraph in annotators] or [[]]
            spans = [(edit.start, edit.end) for annotation in edits for edit in annotation]
            candidates = _Essays().sentence_ends(text)
            ends = [end for end in candidates if not any(a < end < b for a, b in spans)]
            for start, end in pairwise([0, *ends, len(text) + 1]):
                references = []
                for annotation in edits:
                    inside = [edit for edit in annotation if start <= edit.start < end]
                    references.append(" ".join(apply(text[:end], inside)[start:].split()))
                count += 1
                if source := " ".join(text[start:end].split()):
                    yield make_example(f"{file.path.name}:{number}#{count}", source, references)


def _edits(file: TextFile, line: int, annotation: str, paragraphs: list[str]) -> list[list[Edit]]:
    edits: list[list[Edit]] = [[] for _ in paragraphs]
    mistakes = [([*map(int, m.groups()[:4])], m[5], m[6]) for m in _MISTAKE.finditer(annotation)]
    if len(mistakes) != annotation.count("<MISTAKE"):
        raise file.error(line, "a <MISTAKE> in this essay lacks its offsets, type or correction.")
    for (first, start, last, end), kind, correction in sorted(mistakes):
        if kind in ("Um", "Cit"):  # unclear meaning and poor citation come with no correction
            continue
        fits = first == last < len(paragraphs) and start <= end <= len(paragraphs[first])
        if not fits or (edits[first] and start < edits[first][-1].end):
            problem = "leaving out edits that overlap another or do not lie in one paragraph."
            file.warn_once(line, problem)
            continue
        edits[first].append(Edit(start, end, correction))
    return edits


def _blocks(file: TextFile, opening: str, closing: str) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of each span from `opening` up to `closing`."""
    first, block = 0, ""
    for number, line in file.lines():
        block += line + "\n"
        while True:
            if not first:
                _, found, rest = block.partition(opening)
                first, block = number if found else 0, found + rest
            if not first or closing not in line or closing not in block:
                break
            whole, _, block = block.partition(closing)
            yield first, whole
            first = 0
        if len(block) > MAX_LINE:
            break
    if first:
        raise file.error(first, f"{opening}> has no {closing}. Check that the file is whole.")
