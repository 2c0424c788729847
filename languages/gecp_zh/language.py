"""Chinese, assembled from its parts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import regex

from gecp.plugin import Language, NoiseRule, QuotationMarks
from gecp_zh import damage, grammar_noise, lexicon, noise, substitutes
from gecp_zh.scripts import Scripts

# A sentence does not end inside quotation marks.
_QUOTE_OR_END = regex.compile(
    r"""["“][^"“”]{0,200}["”]|(?P<end>[。！？!?]+(?:['”’」』）)]|"(?![^"]{0,200}"))*)"""
)
_QUESTION = regex.compile(r"[吗呢么]$|什么|怎么|为何|多少|多久|是否|[谁哪]|几[点岁个]|(.)[不没]\1")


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
    starter_false_alarms = 0.03
    protected = (
        r"[^\P{L}\p{Han}]+(?:[-.'][^\P{L}\p{Han}]+)*"  # words in other scripts
        r"|[\U00020000-\U0003ffff]"  # characters beyond the basic plane, mostly in names
        r"|[〇零一二两三四五六七八九十百千万亿]{2,}"  # numbers
    )
    conventions = QuotationMarks(usual="“"), Scripts()
    negations = damage.NEGATIONS
    locales = ("zh-CN",)
    edit_types = MappingProxyType(
        {"M": "成分缺失", "R": "成分多余", "S": "字词有误", "W": "语序不当", "": "语法有误"}
    )
    phrases = "{kind}：加上“{new}”。", "{kind}：删去“{old}”。", "{kind}：把“{old}”改为“{new}”。"
    relations = ("synonym", "homophone")
    attacks = MappingProxyType(
        {
            "mapping": {},
            "synonym": {"share": 0.3, "delete": True},  # Appendix E of the CSA paper
            "homophone": {},
            "backtranslation": {},
        }
    )

    damages = staticmethod(damage.damages)
    word_spans = staticmethod(lexicon.word_spans)
    related = staticmethod(substitutes.related)

    def sentence_ends(self, line: str) -> Iterator[int]:
        return (match.end() for match in _QUOTE_OR_END.finditer(line) if match["end"])

    def final_stop(self, words: Sequence[str]) -> str:
        last_clause = regex.split("[，,；;：:]", "".join(words))[-1]
        return "？" if _QUESTION.search(last_clause) else "。"

    def is_common(self, word: str) -> bool:
        return all(character in lexicon.common_characters() for character in word)

    def spelling(self, word: str) -> str:
        return lexicon.pinyin(word)

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        return {}

    def noise_rules(self) -> Sequence[NoiseRule]:
        return noise.RULES + grammar_noise.RULES
