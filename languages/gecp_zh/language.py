"""Chinese, assembled from its parts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from types import MappingProxyType

import regex

from gecp.plugin import Language, NoiseRule, QuotationMarks, TokenEdit
from gecp_zh import damage, lexicon, noise, thesaurus
from gecp_zh.scripts import Scripts

# A sentence does not end inside quotation marks.
_QUOTE_OR_END = regex.compile(
    r"""["“][^"“”]{0,200}["”]|(?P<end>[。！？!?]+(?:['”’」』）)]|"(?![^"]{0,200}"))*)"""
)
_QUESTION = regex.compile(r"[吗呢么]$|什么|怎么|为何|多少|多久|是否|[谁哪]|几[点岁个]|(.)[不没]\1")
_LIKELIEST = 5  # of a word's synonyms or homophones are used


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
    errors_per_token = 0.08
    relations = ("synonym", "homophone")
    attacks = MappingProxyType(
        {
            "mapping": {},
            "synonym": {"share": 0.3, "delete": True},  # Appendix E of the CSA paper
            "homophone": {},
            "backtranslation": {},
        }
    )

    def sentence_ends(self, line: str) -> Iterator[int]:
        return (match.end() for match in _QUOTE_OR_END.finditer(line) if match["end"])

    def final_stop(self, words: Sequence[str]) -> str:
        last_clause = regex.split("[，,；;：:]", "".join(words))[-1]
        return "？" if _QUESTION.search(last_clause) else "。"

    def damages(self, words: Sequence[str], edit: TokenEdit) -> bool:
        return damage.damages(words, edit)

    def is_common(self, word: str) -> bool:
        return all(character in lexicon.common_characters() for character in word)

    def spelling(self, word: str) -> str:
        return lexicon.pinyin(word)

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        return {}

    def noise_rules(self) -> Sequence[NoiseRule]:
        return noise.RULES

    def word_spans(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """By jieba. A token is never cut."""
        ends = set(accumulate(map(len, lexicon.jieba_segmenter().cut("".join(tokens)))))
        offsets = enumerate(accumulate(map(len, tokens)), 1)
        return list(pairwise([0, *(number for number, offset in offsets if offset in ends)]))

    def related(self, relation: str, tokens: Sequence[str], start: int, end: int) -> list[str]:
        word = "".join(tokens[start:end])
        if relation == "synonym":
            return [new for new in thesaurus.synonyms(word) if lexicon.is_common(new)][:_LIKELIEST]
        if not lexicon.is_han(word):
            return []
        # A slip is a homophone too: of the whole word, or else of one of its characters.
        found = lexicon.homophones(word)[0][:_LIKELIEST] if len(word) <= 2 else []
        return found or [
            word[:at] + new + word[at + 1 :]
            for at, character in enumerate(word)
            for new in lexicon.homophones(character)[0][:2]
        ]
