"""Ukrainian, assembled from its parts."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from gecp.plugin import Language, NoiseRule
from gecp_uk import forms, noise

_ALPHABET = frozenset("абвгґдеєжзиіїйклмнопрстуфхцчшщьюя")


class Ukrainian(Language):
    code = "uk"
    script = "Cyrillic"
    backbones = MappingProxyType({"encoder": "FacebookAI/xlm-roberta-base"})
    starter = Path(__file__).parent / "starter"
    abbreviations = frozenset("вул див ім напр обл проф просп рр ст тис".split())

    def can_write(self, word: str) -> bool:
        """The backbone also knows Russian, Serbian and Kazakh, which have other letters."""
        return _ALPHABET.issuperset(word.lower())

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        return {**super().transforms(), **forms.TRANSFORMS}

    def noise_rules(self) -> Sequence[NoiseRule]:
        return noise.RULES

    def related(self, relation: str, tokens: Sequence[str], start: int, end: int) -> list[str]:
        return forms.other_forms(tokens[start]) if relation == "slip" else []
