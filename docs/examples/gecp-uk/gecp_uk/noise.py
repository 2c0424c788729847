"""Typical mistakes, which turn clean text into training pairs."""

from collections.abc import Mapping, Sequence
from functools import partial
from random import Random

from gecp.plugin import NoiseRule, TokenEdit
from gecp_uk.forms import other_forms

_EUPHONY = {"у": "в", "в": "у", "У": "В", "й": "і", "із": "з", "зі": "з", "об": "о"}


def swap(table: Mapping[str, str], words: Sequence[str], at: int, rng: Random) -> TokenEdit | None:
    slip = table.get(words[at])
    return None if slip is None else TokenEdit(at, at + 1, tuple(slip.split()))


def extra_comma(words: Sequence[str], at: int, rng: Random) -> TokenEdit | None:
    is_between_words = at and words[at - 1].isalpha() and words[at].isalpha()
    return TokenEdit(at, at, (",",)) if is_between_words else None


def wrong_form(words: Sequence[str], at: int, rng: Random) -> TokenEdit | None:
    forms = other_forms(words[at])
    return TokenEdit(at, at + 1, (rng.choice(forms),)) if forms else None


RULES = (
    NoiseRule("missing comma", 4, partial(swap, {",": ""})),
    NoiseRule("hyphen for a dash", 3, partial(swap, {"—": "-"})),
    NoiseRule("euphony", 3, partial(swap, _EUPHONY)),
    NoiseRule("wrong form", 2, wrong_form),
    NoiseRule("extra comma", 1, extra_comma),
)
