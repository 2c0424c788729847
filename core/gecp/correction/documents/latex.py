"""Extracts the prose of LaTeX with pylatexenc.

A command's arguments are read only if the command is known to take prose.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex
from pylatexenc import latexwalker, macrospec

from gecp.correction.documents.views import PLACEHOLDER, View, ViewBuilder
from gecp.system.errors import GecpError

_STYLES = "emph textbf textit textsl textsc textsf textrm textup underline mbox enquote".split()
_BLOCKS = (
    "title part chapter section subsection subsubsection paragraph subparagraph caption "
    "frametitle".split()
)
_NOTES = "footnote marginpar thanks".split()
_SILENT = frozenset(
    "label index noindent centering maketitle vspace hspace bf it em tt sc small large newpage "
    "medskip bigskip smallskip hline toprule midrule bottomrule protect - / @".split()
)
_SHOWN = {" ": " ", ",": " ", "ldots": "…", "dots": "…"} | {mark: mark for mark in "%&$#_"}
_SPECIALS = {"~": " ", "``": '"', "''": '"', "--": "–", "---": "—"}
_NOT_PROSE = (
    "verbatim Verbatim lstlisting minted comment alltt tikzpicture picture axis algorithmic "
    "filecontents thebibliography equation align alignat flalign gather multline eqnarray math "
    "displaymath".split()
)
_BRACES = r"(?P<braces>\{(?:[^{}\\]++|\\.|(?&braces))*+\})"
_OPTIONS = r"(?:\[[^\]]*+\])*+"
_DEFINITION = rf"\*?(?:\\[A-Za-z@]++[#\d]*+)?(?:\s*+{_OPTIONS}{_BRACES})*+"
# These arguments need not be well-formed LaTeX: a % in an address starts no comment.
_RAW_ARGUMENTS = {
    **dict.fromkeys(("url", "href", "path"), _BRACES),
    **dict.fromkeys(("verb", "lstinline"), rf"\*?{_OPTIONS}(?:{_BRACES}|(?P<bar>\S).*?(?P=bar))"),
    **dict.fromkeys(("def", "newcommand", "renewcommand", "providecommand"), _DEFINITION),
    **dict.fromkeys(("newenvironment", "renewenvironment", "mintinline"), _DEFINITION),
}
_ARGUMENTS = regex.compile(rf"\*?(?:\[[^\]]*+\]|{_BRACES})*+", regex.DOTALL)
_BEGIN = regex.compile(r"^[^%\n]*?\\begin\s*\{document\}", regex.MULTILINE)
_PARAGRAPH_END = regex.compile(r"\n\s*\n")


def latex_views(text: str, spaced: bool) -> list[View]:
    """Extract the views of a LaTeX fragment, or of the body of a whole document."""
    walker = latexwalker.LatexWalker(text, _context(), tolerant_parsing=False)
    reader = _Reader(text, spaced)
    try:
        if begin := _BEGIN.search(text):
            nodes = walker.get_latex_nodes(begin.end(), stop_upon_end_environment="document")[0]
        else:
            nodes = walker.get_latex_nodes()[0]
        reader.read(nodes)
    except latexwalker.LatexWalkerError as error:
        line = text.count("\n", 0, getattr(error, "pos", None) or len(text)) + 1
        cause = getattr(error, "msg", "it ends too soon")
        raise GecpError(
            f"The LaTeX cannot be read near line {line}: {cause}. Check its braces, dollar signs "
            "and environments."
        ) from None
    except RecursionError:
        raise GecpError("The LaTeX is nested too deeply to read. Check its braces.") from None
    reader.builder.end_block()
    return reader.builder.views + reader.notes


class _Reader:
    def __init__(self, text: str, spaced: bool) -> None:
        self.builder = ViewBuilder(text, spaced, reserved='\\{}$&#%_^~"“”')
        self.notes: list[View] = []
        """The views of footnotes and headings, which are not part of the sentence around them."""
        self._text, self._spaced = text, spaced

    def read(self, nodes: Sequence[Any], skipped_to: int = 0) -> None:
        """Read the nodes, skipping the source before `skipped_to`, which is a command's
        arguments."""
        builder = self.builder
        for node in nodes:
            end = node.pos + node.len
            if end <= skipped_to:
                continue
            if node.isNodeType(latexwalker.LatexCharsNode):
                self._characters(max(node.pos, skipped_to), end)
            elif node.isNodeType(latexwalker.LatexMacroNode):
                skipped_to = self._command(node)
            elif node.isNodeType(latexwalker.LatexEnvironmentNode):
                builder.end_block()
                if node.nodelist:
                    self.read(node.nodelist, self._past_arguments(node.nodelist[0].pos))
                builder.end_block()
            elif node.isNodeType(latexwalker.LatexGroupNode):
                self._inline(node.nodelist)
            elif node.isNodeType(latexwalker.LatexMathNode):
                builder.markup(PLACEHOLDER)
            elif node.isNodeType(latexwalker.LatexCommentNode):
                builder.markup()
            elif node.specials_chars == "&":
                builder.end_block(is_fragment=True)
            else:
                builder.markup(_SPECIALS.get(node.specials_chars, ""))

    def _characters(self, start: int, end: int) -> None:
        for gap in _PARAGRAPH_END.finditer(self._text, start, end):
            self.builder.prose(start, gap.start())
            self.builder.end_block()
            start = gap.end()
        self.builder.prose(start, end)

    def _command(self, node: Any) -> int:
        """Read a command, and return the offset at which its arguments end."""
        name, builder, end = node.macroname, self.builder, int(node.pos + node.len)
        if name in (*_STYLES, *_BLOCKS, *_NOTES):
            argument = node.nodeargd.argnlist[-1]
            content = argument.nodelist if argument.isNodeType(latexwalker.LatexGroupNode) else []
            if name in _STYLES:
                self._inline(content)
                return end
            note = _Reader(self._text, self._spaced)
            note.read(content)
            note.builder.end_block(is_fragment=name in _BLOCKS)
            self.notes += note.builder.views + note.notes
            builder.markup("\n" * (name in _BLOCKS))
            return end
        if name in ("item", "\\", "par"):
            builder.end_block(is_fragment=True)
        elif name in _SHOWN:
            builder.markup(_SHOWN[name] + " " * bool(node.macro_post_space))
            return end
        elif name in _SILENT:
            builder.markup()
        else:  # An accent makes its word a name, which a letter outside ASCII protects.
            shown = PLACEHOLDER if len(name) > 1 else "é"
            builder.markup(shown + " " * self._text[end - 1].isspace())
        return end if self._text[end - 1].isspace() else self._past_arguments(end)

    def _inline(self, nodes: Sequence[Any]) -> None:
        self.builder.markup()
        self.read(nodes)
        self.builder.markup()

    def _past_arguments(self, at: int) -> int:
        """Skip an unknown command's arguments, which the parser takes for text."""
        return _ARGUMENTS.match(self._text, at).end()  # type: ignore[union-attr]


class _Raw(macrospec.MacroStandardArgsParser):  # type: ignore[misc]
    """An argument parser that skips whatever a pattern matches, without parsing it."""

    def __init__(self, pattern: str) -> None:
        super().__init__()
        self._pattern = regex.compile(pattern, regex.DOTALL)

    def parse_args(self, w: Any, pos: int, parsing_state: Any = None) -> tuple[Any, int, int]:
        match = self._pattern.match(w.s, pos)
        return macrospec.ParsedMacroArgs(), pos, len(match[0]) if match else 0


@cache
def _context() -> Any:
    """Build the parser's table of commands. It omits pylatexenc's own, so all others are
    unknown."""
    context = macrospec.LatexContextDb()
    macros = [macrospec.MacroSpec(name, "{") for name in _STYLES]
    macros += [macrospec.MacroSpec(name, "*[{") for name in (*_BLOCKS, *_NOTES)]
    macros += [macrospec.MacroSpec(name, _Raw(pattern)) for name, pattern in _RAW_ARGUMENTS.items()]
    environments = [
        macrospec.EnvironmentSpec(name, _Raw(rf".*?(?=\\end\{{{regex.escape(name)}\}})"))
        for plain in _NOT_PROSE
        for name in (plain, f"{plain}*")
    ]
    specials = [macrospec.SpecialsSpec(characters) for characters in (*_SPECIALS, "&")]
    context.add_context_category("gecp", macros, environments, specials)
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    return context
