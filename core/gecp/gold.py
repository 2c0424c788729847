"""Brings references and hypotheses to the tokens that token-level metrics count."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice, pairwise

from rapidfuzz.distance import Indel

from gecp.console import log
from gecp.corpus import Example, GoldEdit
from gecp.edits import TokenEdit
from gecp.errors import GecpError
from gecp.formats.records import looks_tokenized
from gecp.toolkit import Toolkit


def tokenized(example: Example, toolkit: Toolkit) -> Example:
    """The example with its tokens split by spaces."""
    if example.tokenized:
        return example
    source, *references = (
        " ".join(toolkit.words(text)) for text in (example.source, *example.references)
    )
    return Example(example.id, source, tuple(references), True)


def with_gold(examples: Sequence[Example], toolkit: Toolkit, typed: bool = False) -> list[Example]:
    """The tokenized examples with gold edits: the file's, or else the aligner's.

    `typed` gives the latter the language's finest types, which may take a parser.
    """
    examples = [tokenized(example, toolkit) for example in examples]
    pairs = [
        (e.source.split(), r.split()) for e in examples if e.gold is None for r in e.references
    ]
    edits = toolkit.align_all(pairs) if pairs else []
    if typed:
        edits = [toolkit.typed(words, own) for (words, _), own in zip(pairs, edits, strict=True)]
    aligned = map(as_gold, edits)
    return [
        e if e.gold is not None else replace(e, gold=tuple(islice(aligned, len(e.references))))
        for e in examples
    ]


def as_gold(edits: Iterable[TokenEdit]) -> tuple[GoldEdit, ...]:
    return tuple(GoldEdit(e.start, e.end, (" ".join(e.words),), e.type) for e in edits)


class HypothesisTokenizer:
    """Splits hypotheses as the gold is split, so that no score is low for a stray space."""

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._gold = gold
        self._kit = toolkit
        self._gold_is_raw = not any(example.tokenized for example in gold)
        self._by_character = not toolkit.language.spaced and is_by_character(
            [example.source for example in gold]
        )
        self._segmented = not toolkit.language.spaced and not self._by_character
        self._noted = False
        self.signature = ""
        """Names the tokens of the hypotheses that were split last."""

    def split(self, hypotheses: Sequence[str]) -> list[list[str]]:
        if self._gold_is_raw:
            self.signature = f"tok:{self._kit.tokenizer_name}"
            return [self._kit.words(text) for text in hypotheses]
        if self._by_character:
            self.signature = "tok:characters"
            return [list("".join(text.split())) for text in hypotheses]
        self.signature = "tok:gold"
        given = [text.split() for text in hypotheses]
        if self._is_tokenized(hypotheses):
            return given
        kit = self._word_kit
        split = [
            _retokenize(text, example.source.split(), kit)
            for text, example in zip(hypotheses, self._gold, strict=True)
        ]
        if split != given:
            self.signature = f"tok:gold+{kit.tokenizer_name}"
            self._note(kit.tokenizer_name)
        return split

    def _is_tokenized(self, hypotheses: Sequence[str]) -> bool:
        if self._segmented and is_by_character(hypotheses):
            return False
        sources = (example.source for example in self._gold)
        unchanged = [a.split() for a in hypotheses] == [b.split() for b in sources]
        return unchanged or looks_tokenized(hypotheses)

    def _note(self, name: str) -> None:
        if not self._noted:
            self._noted = True
            log.info(
                "The gold is tokenized and the output is not, so gecp tokenizes it: as the gold "
                f"where it is unchanged, and with {name!r} elsewhere."
            )

    @cached_property
    def _word_kit(self) -> Toolkit:
        """Gold in words, of a language without spaces, needs a segmenter."""
        language = self._kit.language
        if not self._segmented or self._kit.named_tokenizer:
            return self._kit
        for name in language.segmenters:
            kit = replace(self._kit, named_tokenizer=name)
            try:
                kit.words("")
            except GecpError as error:
                log.warning(f"{error} Trying the next segmenter.")
            else:
                return kit
        return self._kit


def is_by_character(texts: Sequence[str]) -> bool:
    return all(len(word) == 1 for text in texts for word in text.split())


def _retokenize(text: str, source: Sequence[str], kit: Toolkit) -> list[str]:
    """Tokenize, but keep the source's own boundaries wherever the text is unchanged.

    Each benchmark has its habits, such as whether a hyphen splits a word.
    """
    spaced = kit.language.spaced
    new, old = "".join(text.split()), "".join(source)
    cuts = set(accumulate(map(len, kit.words(text if spaced else new))))
    written = set(accumulate(map(len, text.split()))) if spaced else set()
    old_cuts = {0, *accumulate(map(len, source))}
    for i, j, size in Indel.opcodes(old, new).as_matching_blocks():
        # Only whole tokens of the source count as unchanged.
        whole = [cut for cut in range(i, i + size + 1) if cut in old_cuts]
        for cut in range(whole[0] + 1, whole[-1]) if whole else ():
            at = cut - i + j
            if cut not in old_cuts:
                cuts.discard(at)
            elif not (spaced and new[at - 1 : at + 1].isalnum()):  # or it joined two words
                cuts.add(at)
    return [new[start:end] for start, end in pairwise(sorted({0, *cuts, *written, len(new)}))]
