"""Finds the code within a sentence: paths, identifiers, tags, commands and formulas."""

import regex

from gecp.text.edits import Token

# A character of a name. In a script without spaces, the words around a name are no part of it.
_N = r"[\p{LC}\d_]"
_BRACES = r"\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}"
_LATEX = (
    rf"(?:(?<!{_N}){_N}{{1,40}}+~|~)?\\[A-Za-z@]++\*?(?:\[[^\[\]\n]{{0,200}}+\]|{_BRACES}){{0,9}}+"
    rf"(?![\\.]{_N})",
    r"\\\(.{1,200}?\\\)|\\\[.{1,400}?\\\]|\$\$[^$\n]{1,400}+\$\$",
    r"(?<![\d$])\$(?![\s\d])[^$\n]{1,200}+(?<!\s)\$(?!\d)",
)
_HTML = (
    r"</?[A-Za-z][\w:-]{0,99}+(?:\s[^<>\n=]{0,99}+=[^<>\n]{0,2000}+|\s?/)?>",
    r"<!--.{0,500}?-->|&#?\w{1,32}+;",
)
_PLACEHOLDERS = r"\$?\{\{?[^{}\n]{1,80}+\}\}?", rf"(?<!{_N})%(?:\(\w{{1,40}}\))?[sdf](?!{_N})"
_FLAGS = rf"(?<!{_N}|-)(?:--{_N}[\p{{LC}}\d_=-]*+|-[A-Za-z]{{1,3}}(?!{_N}))"
_HANDLES = rf"(?<!{_N})[@#$]\p{{LC}}{_N}*+"
# How a path or a dotted name begins: with a root, or with a separator that prose does not have.
_ROOT = rf"[A-Za-z]:[/\\]|[~.]{{0,2}}[/\\]\w|\*?\.(?:\p{{Ll}}{_N}|\p{{Lu}}{{2}})"
_CALL = r"\([\p{LC}\d_.,='\"-]{0,60}+\)|\[[\p{LC}_'\"]{1,40}+\]|\+\+|#(?!\w)"
_SEPARATOR = rf"[/\\]\w|[/\\](?!\S)|\.[\p{{Ll}}\d_]|\.\p{{Lu}}{{2}}|(?:::|->|=){_N}|{_CALL}"
_FOLDER = r"[/\\](?:\p{Han}{1,12}+(?=[/\\]|\.[a-z]))?"
_PATHS = (
    rf"(?<!{_N}|[./\\~*-])(?={_ROOT}|[\p{{LC}}\d_-]++(?:{_SEPARATOR}))(?:[A-Za-z]:|[~*])?"
    rf"(?:{_N}++|(?:[.=-]|::|->)(?={_N}|[./])|{_CALL}|{_FOLDER}){{1,200}}+",
    rf"\p{{Han}}{{1,6}}+\.[a-z][a-z\d]{{1,4}}(?!{_N})",
)
_IDENTIFIERS = rf"(?<!{_N})(?={_N}{{0,99}}?(?:_|\p{{Ll}}\p{{Lu}})){_N}{{2,}}+"

CODE = regex.compile(
    "|".join([*_LATEX, *_HTML, *_PLACEHOLDERS, _FLAGS, _HANDLES, *_PATHS, _IDENTIFIERS])
)
# Most sentences have none of these, and need no closer look.
_MAY_BE_CODE = regex.compile(r"[\\/<&$%@#{_=+]|\w[(\[]|::|(?<!\p{LC})-\S|->|\.\w")


def merge_code_tokens(text: str, tokens: list[Token]) -> list[Token]:
    """Merge each path or identifier into one token, so that its dots are not read as stops."""
    if not _MAY_BE_CODE.search(text):
        return tokens
    inside = {at for match in CODE.finditer(text) for at in range(match.start() + 1, match.end())}
    joined: list[Token] = []
    for token in tokens:
        if token.start in inside and joined and joined[-1].end == token.start:
            start = joined.pop().start
            token = Token(text[start : token.end], start, token.end)
        joined.append(token)
    return joined
