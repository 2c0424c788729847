"""HTML for notebooks and Markdown for documents, in which users' text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from gecp.system.console import escape_controls

# The class names keep Jupyter's MathJax from reading the text between two dollar signs as TeX.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore" style="text-align: left; white-space: pre-wrap"'
_COLOURS = {"del": "#d5000030", "ins": "#009e7340"}


def html_block(content: str) -> str:
    """Wrap content that is HTML already."""
    return f"<div {_PLAIN}>{content}</div>"


def html_change(tag: str, text: str, title: str) -> str:
    """Mark text as deleted (`del`) or inserted (`ins`)."""
    attributes = f'style="background: {_COLOURS[tag]}" title="{escape(title)}"'
    return text and f"<{tag} {attributes}>{escape(text)}</{tag}>"


def html_fields(fields: Mapping[str, object]) -> str:
    """Lay out names and their values as a table, leaving out the empty values."""
    rows = (
        f"<tr><th>{escape(name)}</th><td {_PLAIN}>{escape(str(value))}</td></tr>"
        for name, value in fields.items()
        if value not in (None, "")
    )
    return f"<table>{''.join(rows)}</table>"


def markdown_table(
    header: Sequence[str], rows: Iterable[Iterable[object]], numeric: bool = False
) -> str:
    """Lay out a table in Markdown.

    Args:
        header: The title of each column.
        rows: The cells of each row, as plain text.
        numeric: Whether the columns after the first are aligned right.

    Returns:
        The Markdown source.

    Example:
        ```python
        print(markdown_table(["model", "F0.5"], [["tagger", "53.9"]]))
        ```
    """
    first, *body = ([*map(markdown_text, row)] for row in (header, *rows))
    rule = ["---", *["---:" if numeric else "---"] * len(header[1:])]
    return "\n".join(f"| {' | '.join(line)} |" for line in (first, rule, *body))


def markdown_text(value: object) -> str:
    text = "-" if value is None else " ".join(escape_controls(str(value)).split())
    return re.sub(r"([\\`*_|<\[])", r"\\\1", text)


def latex_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a `tabular`, which needs no package. All columns but the first are aligned right.

    Args:
        header: The title of each column.
        rows: The cells of each row, as plain text.

    Returns:
        The LaTeX source.

    Example:
        ```python
        Path("scores.tex").write_text(latex_table(["model", "F0.5"], [["tagger", "53.9"]]))
        ```
    """
    from pylatexenc.latexencode import unicode_to_latex

    def line(row: Sequence[str]) -> str:
        cells = (unicode_to_latex(escape_controls(t), unknown_char_warning=False) for t in row)
        return " & ".join(f"{{{cell}}}" for cell in cells) + r" \\"

    rule, start = r"\hline", rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
    return "\n".join([start, rule, line(header), rule, *map(line, rows), rule, r"\end{tabular}"])
