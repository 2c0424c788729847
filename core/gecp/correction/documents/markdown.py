"""Extracts the prose of Markdown. markdown-it finds the blocks, but has no offsets inside them."""

from collections.abc import Iterator, Sequence
from html import unescape

import regex
from markdown_it import MarkdownIt

from gecp.correction.documents.views import PLACEHOLDER, Piece, View, wrap_between
from gecp.correction.documents.wrapping import LINE
from gecp.system.console import log
from gecp.system.errors import GecpError

_FRONT_MATTER = regex.compile(
    r"\ufeff?(---|\+\+\+)[ \t]*[\r\n](?:.*?[\r\n])??(?:\1|\.\.\.)[ \t]*(?:[\r\n]|$)", regex.DOTALL
)
_INLINE = regex.compile(
    r"""
      (?P<formula>\\\(.{1,200}?\\\)) | \\(?P<escaped>[!-/:-@\[-`{-~]) | (?P<hard>\\$)
    | (?<!`)(?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)
    | (?P<opaque>\$\$.{1,2000}?\$\$ | \$(?!\s)[^$\n]{1,200}(?<!\s)\$(?!\d)
        | \{\{.{0,500}?\}\} | \{%.{0,500}?%\} | <[A-Za-z][\w+.-]*[:@][^\s<>]*>
        | <(?P<element>code|kbd|samp|var)\b.{0,2000}?</(?P=element)>)
    | <!--.{0,2000}?--> | </?[A-Za-z][^<>]{0,2000}>
    | \[\^[^\]\s]{1,99}\]:? | ^\[[ xX!][A-Z]*\] | \{\#[\w-]+\}
    | !?\[(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,999}\]){0,999}+)\]
        (?:\((?:[^()]|\([^()]{0,999}\)){0,2000}+\) | \[[^\[\]]{0,999}\])?
    | (?P<entity>&\#?\w{1,32};)
    | (?<!\S)\*++(?=\S) | (?<=\S)\*++ | ~~++ | (?<![\w])_++(?=\S) | (?<=\S)_++(?!\w)
    """,
    regex.VERBOSE | regex.DOTALL | regex.MULTILINE,
)
MAX_NESTING = 100  # markdown-it silently skips whatever follows a block that is nested deeper.


def markdown_views(text: str, spaced: bool) -> Iterator[View]:
    front = _FRONT_MATTER.match(text)
    lines = list(LINE.finditer(text, front.end() if front else 0))
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable("inline")
    tokens = parser.parse("\n".join(line[1] for line in lines))
    if deep := next((t for t in tokens if t.level >= MAX_NESTING - 1 and t.map), None):
        row = text.count("\n", 0, lines[(deep.map or [0])[0]].start()) + 1
        raise GecpError(
            f"The Markdown is nested too deeply at line {row}. The limit is "
            f"{MAX_NESTING // 2 - 2} lists or quotes within each other."
        )
    cursor = 0
    for number, token in enumerate(tokens):
        if token.type != "inline" or not (token.map and token.content.strip()):
            continue
        rows, opener = [], tokens[number - 1]
        for content, line in zip(token.content.split("\n"), lines[token.map[0] :], strict=False):
            stripped = content.strip().replace("|", "\\|" if opener.tag in ("td", "th") else "|")
            # In a paragraph, what comes before the text is the markers of lists and quotes.
            search = text.rfind if opener.type == "paragraph_open" else text.find
            if (start := search(stripped, max(cursor, line.start()), line.end(1))) < 0:
                log.warning("A block of Markdown could not be located, and is not checked.")
                break
            cursor = start + len(stripped)
            rows.append((start, stripped, line[1].endswith("  ")))
        else:
            is_fragment = opener.type != "paragraph_open" or opener.level > 0
            yield View(_pieces(rows, spaced), is_fragment, reserved="*_`[]<|\\")


def _pieces(rows: Sequence[tuple[int, str, bool]], spaced: bool) -> Iterator[Piece]:
    """Split a block into pieces. A row is a line's offset, its text, and whether it ends hard."""
    joined = "\n".join(line for _, line, _ in rows)
    row = row_start = 0

    def prose(start: int, end: int) -> Iterator[Piece]:
        nonlocal row, row_start
        for match in regex.compile(r"[^\n]+|\n").finditer(joined, start, end):
            while match.start() > row_start + len(rows[row][1]):
                row, row_start = row + 1, row_start + len(rows[row][1]) + 1
            offset, line, is_hard = rows[row]
            if match[0] != "\n":
                yield Piece("text", offset + match.start() - row_start, match[0])
            elif is_hard or line.endswith("\\"):
                yield Piece("markup", offset, "\n")
            else:
                yield wrap_between(line, rows[row + 1][1], offset, spaced)

    at = 0
    for match in _INLINE.finditer(joined):
        yield from prose(at, match.start())
        yield Piece("markup", 0, _shown(match))
        at = match.end()
    yield from prose(at, len(joined))


def _shown(match: regex.Match[str]) -> str:
    """Return the text that stands in for markup, so that the sentence around it is readable."""
    if match["label"] and match[0][0] == "[":
        return " ".join(regex.sub(r"[*_`]", "", match["label"]).split())
    if match["code"] and match["code"].isalpha():
        return match["code"]
    if match["code"] or match["opaque"] or match["formula"]:
        return PLACEHOLDER
    return match["escaped"] or unescape(match["entity"] or "")
