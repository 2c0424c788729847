"""Chinese alignment."""

from collections.abc import Iterator, Sequence

from gecp.plugin import LevenshteinAligner, TokenEdit
from gecp_zh.lexicon import pinyin


class ChineseAligner(LevenshteinAligner):
    def likeness(self, old: str, new: str) -> float:
        if not (old.isalnum() or new.isalnum()):
            return 0.6
        return 1.0 if pinyin(old) == pinyin(new) else super().likeness(old, new)

    def split(self, source: Sequence[str], block: TokenEdit) -> Iterator[TokenEdit]:
        """A block of the same length is one misspelled or miswritten word, so it stays whole."""
        if block.end - block.start == len(block.words):
            yield block
        else:
            yield from super().split(source, block)

    def classify(self, old: Sequence[str], new: Sequence[str]) -> str:
        """Return CGED's and ChERRANT's letter for missing, redundant, substituted or word order."""
        return {"M": "M", "U": "R", "R": "S", "R:WO": "W"}[super().classify(old, new)]
