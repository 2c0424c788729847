"""Tokenizes references and hypotheses for the token-level metrics."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice, pairwise

from rapidfuzz.distance import Indel

from gecp.corpora.corpus import ATTACK, Example, GoldEdit
from gecp.corpora.formats.records import looks_tokenized
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.text.alignment import LevenshteinAligner
from gecp.text.protocols import Aligner
from gecp.text.toolkit import Toolkit


def tokenize_example(example: Example, toolkit: Toolkit) -> Example:
    """Tokenize an example, unless it is tokenized already.

    Args:
        example: The example.
        toolkit: The toolkit whose tokenizer is used.

    Returns:
        The example with spaces between the tokens of its source and its references.

    Example:
        >>> tokenize_example(Example("1", "He go.", ("He goes.",)), Toolkit.create("en")).source
        'He go .'
    """
    if example.tokenized:
        return example
    texts = example.source, *example.references
    source, *references = (" ".join(toolkit.words(text)) for text in texts)
    return Example(example.id, source, tuple(references), True)


def add_gold_edits(
    examples: Sequence[Example], toolkit: Toolkit, typed: bool = False
) -> list[Example]:
    """Tokenize examples, and extract gold edits for those that have none.

    Args:
        examples: The examples. Edits from an M2 file are kept.
        toolkit: The toolkit whose tokenizer and aligner are used.
        typed: Whether extracted edits get the language's finest error types, which may need a
            parser.

    Returns:
        The tokenized examples, each with `gold`.

    Example:
        >>> example = Example("1", "He go home.", ("He goes home.",))
        >>> [aligned] = add_gold_edits([example], Toolkit.create("en"))
        >>> [(edit.start, edit.end) for edit in aligned.gold[0]]
        [(1, 2)]
    """
    examples = [tokenize_example(example, toolkit) for example in examples]
    unaligned = (example for example in examples if example.gold is None)
    pairs = [(e.source.split(), r.split()) for e in unaligned for r in e.references]
    edits = toolkit.align_all(pairs) if pairs else []
    if typed:
        edits = [toolkit.typed(pair[0], row) for pair, row in zip(pairs, edits, strict=True)]
    aligned = map(GoldEdit.from_edits, edits)
    return [
        e if e.gold is not None else replace(e, gold=tuple(islice(aligned, len(e.references))))
        for e in examples
    ]


def has_annotator_edits(gold: Sequence[Example], toolkit: Toolkit, *others: Aligner) -> bool:
    """Check whether the gold edits came with the corpus.

    Otherwise gecp made them, from the references or in an attack, and their boundaries show no
    annotator's judgement.

    Args:
        gold: The gold examples.
        toolkit: The toolkit of their language.
        *others: Further aligners that may have made the edits, besides the default aligners.

    Returns:
        False if edits are missing, come from an attack, or all equal those of one aligner.

    Example:
        >>> has_annotator_edits([Example("1", "He go.", ("He goes.",))], Toolkit.create("en"))
        False
    """
    if any(example.gold is None for example in gold):
        return False
    pairs = [
        (example.source.split(), reference.split(), edits)
        for example in gold
        for reference, edits in zip(example.references, example.gold or (), strict=True)
    ]
    if any(edit.type == ATTACK for _, _, edits in pairs for edit in edits):
        return False
    aligners = Toolkit(toolkit.language).aligner, LevenshteinAligner(), *others
    return not any(
        all(GoldEdit.from_edits(aligner.align(old, new)) == edits for old, new, edits in pairs)
        for aligner in aligners
    )


class HypothesisTokenizer:
    """Tokenizes hypotheses as the gold is tokenized, so that spacing never lowers a score.

    Args:
        gold: The gold examples.
        toolkit: The toolkit of their language.
        official: Whether output that looks tokenized is left as it is, as in the official scorers.
    """

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit, official: bool = True) -> None:
        self._gold = gold
        self._kit = toolkit
        self._official = official
        self._gold_is_raw = not any(example.tokenized for example in gold)
        texts = [text for e in gold for text in (e.source, *e.references)]
        is_unspaced = not (toolkit.language.spaced or self._gold_is_raw)
        self._by_character = is_unspaced and is_by_character(texts)
        self._segmented = is_unspaced and not is_in_own_tokens(texts, toolkit)
        self._noted = False
        self.signature = ""
        """The part of a score's signature that describes the latest call of `split`."""

    def split(self, hypotheses: Sequence[str]) -> list[list[str]]:
        """Tokenize a system's output.

        Args:
            hypotheses: One sentence for each gold example.

        Returns:
            The tokens of each sentence.
        """
        if self._gold_is_raw:
            self.signature = f"tok:{self._kit.tokenizer_name}"
            return [self._kit.words(text) for text in hypotheses]
        if self._by_character:
            self.signature = "tok:characters"
            return [list("".join(text.split())) for text in hypotheses]
        self.signature = "tok:gold"
        given = [text.split() for text in hypotheses]
        pairs = list(zip(hypotheses, self._gold, strict=True))
        if (self._kit.language.spaced or self._segmented) and self._is_tokenized(hypotheses):
            return given if self._official else [self._as_gold(*p) or p[0].split() for p in pairs]
        kit = self._word_kit
        split = [
            self._as_gold(text, example) or _retokenize(text, example.source.split(), kit)
            for text, example in pairs
        ]
        if split != given:
            # Segmenters disagree so often that copying a reference's segmentation moves the score.
            mark = "exact:gold|" * self._segmented
            self.signature = f"{mark}tok:gold+{kit.tokenizer_name}"
            if not self._noted:
                self._noted = True
                log.info(
                    "The gold is tokenized and the output is not, so gecp tokenizes it: as the "
                    f"gold where it is unchanged, and with {kit.tokenizer_name!r} elsewhere."
                )
        return split

    def _as_gold(self, text: str, example: Example) -> list[str] | None:
        """Return the tokens of the source or of a reference, if the text is that sentence."""
        known = [sentence.split() for sentence in (example.source, *example.references)]
        if text.split() in known:
            return text.split()
        bare = "".join(text.split())
        matches = [words for words in known if "".join(words) == bare]
        if not self._kit.language.spaced:
            return next(iter(matches), None)
        # Here spaces matter: `alot` is not `a lot`.
        tokens = self._kit.words(text) if matches else []
        return next((w for w in matches if tokens in (w, self._kit.words(" ".join(w)))), None)

    def _is_tokenized(self, hypotheses: Sequence[str]) -> bool:
        if self._segmented and is_by_character(hypotheses):
            return False
        sources = (example.source for example in self._gold)
        unchanged = [a.split() for a in hypotheses] == [b.split() for b in sources]
        return unchanged or looks_tokenized(hypotheses)

    @cached_property
    def _word_kit(self) -> Toolkit:
        """The toolkit to use. Word-level gold in a language without spaces needs a segmenter."""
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


def is_in_own_tokens(texts: Sequence[str], toolkit: Toolkit) -> bool:
    """Whether tokenized texts are split no coarser than the language's tokenizer splits them."""
    return all(toolkit.words(text) == text.split() for text in texts)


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
