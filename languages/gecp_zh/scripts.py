"""Simplified and traditional characters, through OpenCC. A model reads the simplified ones."""

from collections.abc import Callable
from functools import cache, partial
from operator import ne
from typing import Any

import regex

_HAN = regex.compile(r"\p{Han}+")
_VARIANTS = "s2tw", "s2hk", "s2t"  # Taiwan's forms, Hong Kong's and OpenCC's standard
_HONG_KONG = "着兑卧囱媪悦愠户氲温税脱腽葱蜕"  # Big5 lacks these, but Hong Kong writes them.


class Scripts:
    default: Callable[[str], str] = str

    def normalize(self, text: str) -> str:
        simplified = _converted("t2s", text)
        if simplified == text or not _is_traditional(text, simplified):
            return simplified
        # Only in traditional text does 著 stand for 着. 么 never stands for 幺.
        forms = zip(simplified, _converted("tw2s", text), _converted("hk2s", text), strict=True)
        return "".join(
            hk if tw == plain else plain if plain == "么" else tw for plain, tw, hk in forms
        )

    def style(self, text: str) -> Callable[[str], str] | None:
        if not _is_traditional(text, _converted("t2s", text)):
            return str if _count_simplified(text) else None
        normal = self.normalize(text)
        variant = min(_VARIANTS, key=lambda name: sum(map(ne, text, _converted(name, normal))))
        return partial(_converted, variant)


def _is_traditional(text: str, simplified: str) -> bool:
    count = sum(map(ne, text, simplified))
    return count > 0 and count > _count_simplified(text)


def _count_simplified(text: str) -> int:
    """Count the characters that are certainly simplified, which are those that Big5 lacks.

    Traditional text has many characters that also serve as simplified ones, such as 后 and 里.
    """
    return sum(map(_is_simplified, "".join(_HAN.findall(text))))


@cache
def _is_simplified(character: str) -> bool:
    is_traditional = character in _HONG_KONG or character.encode("big5", "ignore")
    return bool(character.encode("gb2312", "ignore")) and not is_traditional


def _converted(conversion: str, text: str) -> str:
    def convert(match: regex.Match[str]) -> str:
        new: str = _converter(conversion).convert(match[0])
        return new if len(new) == len(match[0]) else match[0]

    return _HAN.sub(convert, text)


@cache
def _converter(conversion: str) -> Any:
    from opencc import OpenCC

    return OpenCC(conversion)
