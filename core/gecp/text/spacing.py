"""Turns token edits into edits of the text, with the spaces that the new words need."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from gecp.text.edits import Edit, Token, TokenEdit
from gecp.text.linking import is_word_swap

Space = Callable[[str, str], str]
"""A function that returns the separator between two tokens in prose: a space or nothing."""

_CURLY = {'"': "“”", "'": "‘’"}


def edit_prose(
    text: str, tokens: Sequence[Token], edits: Sequence[TokenEdit], space: Space
) -> list[Edit]:
    """Edit ordinary prose. A gap changes only where its new neighbours need another one."""
    shapes = _shapes(text, tokens)
    result = []
    written: list[str] = []  # the shapes of the corrected text so far
    position = 0
    for edit in _merged(tokens, edits):
        written += shapes[position : edit.start]
        new = list(_new_shapes(written, edit.words))
        result.append(_edit_prose(text, tokens, shapes, edit, new, space))
        written += new
        position = edit.end
    return result


def edit_tokenized(
    text: str, tokens: Sequence[Token], edits: Sequence[TokenEdit], joiner: str
) -> list[Edit]:
    """Edit text that is split by spaces. `joiner` stands between the new tokens of one edit."""

    def is_boundary(index: int) -> bool:
        return index in (0, len(tokens)) or tokens[index - 1].end < tokens[index].start

    result: list[Edit] = []
    for edit in _merged(tokens, edits):
        new = joiner.join(edit.words)
        start, end = offsets(tokens, edit)
        if edit.start == edit.end and tokens and is_boundary(edit.start):
            if edit.start and _is_double_space(text, start):
                start = end = start + 1
            else:
                new = f"{new} " if edit.start == 0 else f" {new}"
        elif not new and is_boundary(edit.start) and is_boundary(edit.end):
            start, end = _with_one_gap(tokens, edit)
        elif joiner and len(edit.words) > edit.end - edit.start > 0:
            follows_gap = edit.start and _is_double_space(text, tokens[edit.start - 1].end)
            if _is_double_space(text, end):
                end += 1
            elif follows_gap and not (result and result[-1].end > start - 2):
                start -= 1
        result.append(Edit(start, end, new, edit.type, edit.confidence))
    return result


def _edit_prose(
    text: str,
    tokens: Sequence[Token],
    shapes: list[str],
    edit: TokenEdit,
    new: list[str],
    space: Space,
) -> Edit:
    start, end = offsets(tokens, edit)
    old = shapes[edit.start : edit.end]
    before, after = shapes[max(edit.start - 1, 0) : edit.start], shapes[edit.end : edit.end + 1]
    separators = ["", *(space(*pair) for pair in pairwise(new))]
    body = "".join(gap + word for gap, word in zip(separators, edit.words, strict=False))
    outer_start = tokens[edit.start - 1].end if before else start
    outer_end = tokens[edit.end].start if after else end

    if not new:
        gaps = text[outer_start:start], text[end:outer_end]
        if before and after and (wanted := space(before[-1], after[0])):
            if all(gaps):
                end = outer_end
            body = "" if any(gaps) else wanted
        else:
            start = outer_start if before and space(before[-1], old[0]) else start
            end = outer_end if after and space(old[-1], after[0]) else end
    elif not old:
        left = space(before[-1], new[0]) if before else ""
        right = space(new[-1], after[0]) if after else ""
        if start == outer_end:
            body = left + body + right
        elif left and right and _is_double_space(text, start):
            start = end = start + 1
        elif right:
            body = left + body
        elif left:
            start = end = outer_end
        elif space(before[-1], after[0]):
            end = outer_end
    else:
        if before and (left := space(before[-1], new[0])) != space(before[-1], old[0]):
            start, body = outer_start, left + body
        if after and (right := space(new[-1], after[0])) != space(old[-1], after[0]):
            end, body = outer_end, body + right
    return Edit(start, end, body, edit.type, edit.confidence)


def offsets(tokens: Sequence[Token], edit: TokenEdit) -> tuple[int, int]:
    """Return an edit's character offsets. An insertion is placed after the preceding token."""
    if edit.start < edit.end:
        return tokens[edit.start].start, tokens[edit.end - 1].end
    point = tokens[edit.start - 1].end if edit.start else tokens[0].start if tokens else 0
    return point, point


def _is_double_space(text: str, at: int) -> bool:
    """Whether two spaces start here, as where a word was removed. A new word goes between."""
    return text[at : at + 2] == "  " and bool(text[at + 2 : at + 3].strip())


def _with_one_gap(tokens: Sequence[Token], edit: TokenEdit) -> tuple[int, int]:
    start, end = offsets(tokens, edit)
    if edit.end < len(tokens):
        return start, tokens[edit.end].start
    return (tokens[edit.start - 1].end if edit.start else start), end


def _merged(tokens: Sequence[Token], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
    """Join edits that touch, since both could claim the gap between them."""
    words = [token.text for token in tokens]
    merged: list[TokenEdit] = []
    for edit in edits:
        last = merged[-1] if merged else None
        if last and last.end == edit.start and not is_word_swap(words, last, edit):
            main = last if last.start < last.end and last.words else edit
            joined, confidence = last.words + edit.words, min(last.confidence, edit.confidence)
            merged[-1] = TokenEdit(last.start, edit.end, joined, main.type, confidence)
        else:
            merged.append(edit)
    return [edit for edit in merged if edit.words or edit.start < edit.end]


def _shapes(text: str, tokens: Sequence[Token]) -> list[str]:
    """Return the tokens with straight quotes made curly, to show which side each attaches to."""
    shapes = []
    for word, start, _ in tokens:
        if word in _CURLY:
            opens = start == 0 or text[start - 1].isspace() or text[start - 1] in "([{"
            word = _CURLY[word][not opens]
        shapes.append(word)
    return shapes


def _new_shapes(before: Sequence[str], words: Sequence[str]) -> Iterator[str]:
    is_open = before.count("“") > before.count("”")
    for word in words:
        if word == '"':
            word, is_open = "“”"[is_open], not is_open
        yield "’" if word == "'" else word
