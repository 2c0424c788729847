"""Files of one sentence a line: parallel text, and clean text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from gecp.corpora.corpus import Example
from gecp.corpora.formats.records import make_example
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile


def check_parallel(files: Sequence[TextFile]) -> None:
    """Refuse files of unequal length. Blank lines at the end may differ."""
    lengths = [_lengths(file) for file in files]
    needed = max(filled for filled, _ in lengths)
    for file, (filled, total) in zip(files, lengths, strict=True):
        if total < needed or (file is files[0] and filled < needed):
            longest = next(f for f, n in zip(files, lengths, strict=True) if n[0] == needed)
            raise GecpError(
                f"{longest.name} has {needed:,} lines, but {file.name} has {filled:,}. "
                "Parallel files need one line for each sentence."
            )


def read_parallel(files: Sequence[TextFile]) -> Iterator[Example]:
    for row in zip_longest(*(file.lines() for file in files), fillvalue=(0, "")):
        source, *references = (line for _, line in row)
        if any(line.strip() for _, line in row):
            yield make_example(f"{files[0].path.name}:{row[0][0]}", source, references)


def read_sentences(file: TextFile) -> Iterator[Example]:
    """Read clean text, in which each sentence is also its reference."""
    for number, line in file.lines():
        if sentence := line.strip():
            if "\t" in sentence:
                file.warn_once(number, "it holds a tab. If these are pairs, give them to --train.")
            yield Example(f"{file.path.name}:{number}", sentence, (sentence,))


def _lengths(file: TextFile) -> tuple[int, int]:
    """Return the numbers of the last non-blank line and of the last line."""
    filled = total = 0
    for total, line in file.lines():
        filled = total if line.strip() else filled
    return filled, total
