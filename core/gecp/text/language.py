"""What a language pack offers. The defaults suit a language that is written with spaces."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import regex

from gecp.extensions.catalog import UNDETERMINED
from gecp.text.conventions import Convention, QuotationMarks
from gecp.text.edits import TokenEdit


@dataclass(frozen=True)
class NoiseRule:
    """One kind of mistake. `corrupt` makes it at a position of clean words, or returns None."""

    name: str
    weight: float
    corrupt: Callable[[Sequence[str], int, Random], TokenEdit | None]


_SENTENCE_END = regex.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]]*+\s+(?=["'“‘«(\[]*[\p{Lu}\p{Lo}\p{So}])"""
)


class Language:
    """Subclass this, override what differs, and register it with `gecp_languages`."""

    code = UNDETERMINED
    tokenizer = "words"
    aligner = "levenshtein"
    metric = "m2"
    """What scores a corpus that names no metric of its own."""
    scoring_aligner: str | None = None
    """The aligner of the language's official scorer, if it has one."""
    script = ""
    """The Unicode script that it is written in, which lets gecp recognise its files."""
    spaced = True
    """Whether spaces separate its words."""
    segmenters: Sequence[str] = ()
    """Without spaces: the tokenizers that find words, in order of preference."""
    backbones: Mapping[str, str] = {"encoder": "FacebookAI/xlm-roberta-base"}
    """The default pretrained model for each role that an architecture asks for."""
    starter: Path | None = None
    """A folder with `text.txt` and perhaps `dev.tsv`, for a run that names no data."""
    abbreviations: frozenset[str] = frozenset()
    """Lower-case words after whose full stop a sentence goes on."""
    protected = ""
    """A regular expression for more spans that a corrector must leave alone."""
    conventions: Sequence[Convention] = (QuotationMarks(),)
    """The ways in which its writers differ without any of them being wrong."""
    negations = ""
    """A regular expression for a negation, in lower-case tokens with any spaces between them."""
    errors_per_token = 0.08
    """How many mistakes the noise makes."""
    relations: Sequence[str] = ()
    """Of `synonym`, `antonym` and `homophone`, those that `related` knows."""
    attacks: Mapping[str, Mapping[str, object]] = {"mapping": {}, "backtranslation": {}}
    """The attackers of a robustness report, with the settings that differ for this language."""
    locales: Sequence[str] = ()
    """Codes such as en-US, under which LanguageTool's clients look for it."""
    edit_types: Mapping[str, str] = {"WO": "Word order", "PUNCT": "Punctuation", "": "Grammar"}
    """Plain words for each type, or for its part after the first colon. "" is for the rest."""
    phrases = (
        "{kind}: add “{new}”.",
        "{kind}: remove “{old}”.",
        "{kind}: write “{new}”, not “{old}”.",
    )
    """To explain an insertion, a deletion and a replacement."""

    def describe(self, edit_type: str) -> str:
        names = edit_type, edit_type.partition(":")[2], ""
        return next((self.edit_types[name] for name in names if name in self.edit_types), edit_type)

    def explain(self, edit_type: str, old: str, new: str) -> str:
        if old.strip() != new.strip():
            old, new = old.strip(), new.strip()
        phrase = self.phrases[2 if old and new else bool(old)]
        return phrase.format(kind=self.describe(edit_type), old=old, new=new)

    def sentence_ends(self, line: str) -> Iterator[int]:
        """The offsets at which one sentence of a line ends and the next begins."""
        for match in _SENTENCE_END.finditer(line):
            stem = regex.split(r"[^\w.]", line[max(0, match.start() - 20) : match.start()])[-1]
            is_initial = len(stem) == 1 and stem.isupper() and stem != "I"
            if not (match[0][0] == "." and (is_initial or stem.lower() in self.abbreviations)):
                yield match.end()

    def space(self, left: str, right: str) -> str:
        """What stands between two tokens in prose. Quotation marks arrive in their curly form."""
        clings = not (left.strip("([{“‘«$£€/-") and right.strip(".,;:!?%)]}”’»…/-"))
        return " " if self.spaced and not clings else ""

    def final_stop(self, words: Sequence[str]) -> str:
        """What a model reads at the end of a sentence that its writer has left without a stop."""
        return "."

    def repairs(self, words: Sequence[str]) -> dict[int, str]:
        """By position, the words that a rule corrects for certain, before any model reads them."""
        return {}

    def damages(self, words: Sequence[str], edit: TokenEdit) -> bool:
        """Whether an edit leaves something that is no word, or only half of a correction."""
        return False

    def changes_negation(self, before: Sequence[str], after: Sequence[str]) -> bool:
        """Whether a stretch of words gains or loses a negation."""
        texts = ((" " * self.spaced).join(words).lower() for words in (before, after))
        return (
            bool(self.negations) and len({len(regex.findall(self.negations, t)) for t in texts}) > 1
        )

    def can_write(self, word: str) -> bool:
        """Whether a word of a backbone's vocabulary is worth offering as a correction."""
        return not self.script or bool(regex.fullmatch(rf"\p{{{self.script}}}+", word))

    def is_common(self, word: str) -> bool:
        """Whether an everyday writer would use a token. Attacks write no others."""
        return self.can_write(word.lower())

    def spelling(self, word: str) -> str:
        """The keys that a writer types for a word. Words with close spellings get confused."""
        return word.lower()

    def respellings(self, word: str) -> Mapping[str, int]:
        """For a misspelt word, the dictionary's nearest, each with its distance: 1 or 2 slips."""
        return {}

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        """Named changes of a word's form, which a tagger learns once for all words."""
        return {"capitalize": lambda word: word[:1].upper() + word[1:], "lower": str.lower}

    def classify(self, words: Sequence[str], edits: list[TokenEdit]) -> list[TokenEdit]:
        """A sentence's edits with finer types than the aligner gave them, where there are any."""
        return edits

    def noise_rules(self) -> Sequence[NoiseRule]:
        """The mistakes that turn clean text into training pairs."""
        return ()

    def word_spans(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """The ranges of tokens that are words."""
        return [(at, at + 1) for at in range(len(tokens))]

    def related(self, relation: str, tokens: Sequence[str], start: int, end: int) -> list[str]:
        """What an attack can put in place of a word, in its form and case. The relation `slip`
        is a wrong form of the word itself."""
        return []

    def lemmas(self, word: str) -> list[str]:
        """The spellings to look a word up by."""
        return [word.lower()]

    def refit(self, new: str, tokens: Sequence[str], at: int) -> str | None:
        """A word in the form and case of the token at that place, if it has such a form."""
        return new[:1].upper() + new[1:] if tokens[at][:1].isupper() else new
