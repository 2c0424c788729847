"""Chinese, assembled from its parts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import regex

from gecp.plugin import Language, NoiseRule
from gecp_zh import lexicon, noise

# A sentence does not end inside quotation marks.
_QUOTE_OR_END = regex.compile(r"“[^“”]{0,200}”|(?P<end>[。！？!?]+[”’」』）)]*)")


class Chinese(Language):
    code = "zh"
    script = "Han"
    tokenizer = "character"
    aligner = "character"
    metric = scoring_aligner = "cherrant"
    spaced = False
    segmenters = ("pkuseg", "jieba")
    backbones = MappingProxyType({"encoder": "google-bert/bert-base-chinese"})
    starter = Path(__file__).parent / "starter"
    # Words in other scripts, and characters beyond the basic plane, which are mostly in names.
    protected = r"[^\P{L}\p{Han}]+(?:[-.'][^\P{L}\p{Han}]+)*|[\U00020000-\U0003ffff]"
    errors_per_token = 0.08

    def sentence_ends(self, line: str) -> Iterator[int]:
        return (match.end() for match in _QUOTE_OR_END.finditer(line) if match["end"])

    def spelling(self, word: str) -> str:
        return lexicon.pinyin(word)

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        return {}

    def noise_rules(self) -> Sequence[NoiseRule]:
        return noise.RULES
