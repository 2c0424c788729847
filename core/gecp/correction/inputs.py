"""What a model reads of a sentence, and how its edits get back to the writer's tokens.

The model's sentence differs from the writer's in two ways. Errors that the language pack can
correct by rule are corrected already, and a sentence without a final stop has one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import regex

from gecp.text.edits import Edit, Sentence, Token, TokenEdit, apply, apply_to_words
from gecp.text.linking import sort_edits
from gecp.text.toolkit import Toolkit

RULE_CONFIDENCE = 0.99
_ENDS_IN_PUNCTUATION = regex.compile(r"(?r)[\p{Terminal_Punctuation}…—-][\p{Pe}\p{Pf}\"'\s]*")
_STOP = regex.compile(r"[\p{Terminal_Punctuation}…]+")


@dataclass(frozen=True)
class ModelInput:
    """One sentence, both as the writer wrote it and as the model reads it."""

    tokens: Sequence[Token]
    """The writer's tokens, normalized."""
    repairs: Sequence[TokenEdit]
    """The rule-based corrections. Each replaces one token."""
    words: tuple[str, ...]
    """The writer's tokens after the repairs."""
    sentence: Sentence
    """The sentence that the model reads: `words`, and a final stop if they lack one."""

    @classmethod
    def of(
        cls, text: str, tokens: Sequence[Token], tokenized: bool, toolkit: Toolkit, repairing: bool
    ) -> "ModelInput":
        """Build the model's input from `tokens`, which are one sentence of the normalized
        `text`."""
        # An exclamation mark is a matter of tone, so a corrector reads the line as if it had none.
        if repairing and not tokenized:
            marks = takewhile(lambda token: token.text in ("!", "！"), reversed(tokens))
            tokens = tokens[: len(tokens) - len([*marks])] or tokens
        source, first = [token.text for token in tokens], tokens[0].start
        gap = " " * (tokenized and toolkit.language.spaced)
        repairs, changes = [], []
        for at, new in toolkit.language.repairs(source).items() if repairing else ():
            repairs.append(TokenEdit(at, at + 1, tuple(toolkit.words(new)), "", RULE_CONFIDENCE))
            span = tokens[at].start - first, tokens[at].end - first
            changes.append(Edit(*span, gap.join(repairs[-1].words)))
        words = tuple(apply_to_words(source, repairs))
        written = apply(text[first : tokens[-1].end], changes)
        # Tokenized text is a benchmark's, and benchmarks count a missing stop as an error.
        if tokenized or _ENDS_IN_PUNCTUATION.match(written):
            return cls(tokens, repairs, words, Sentence(written, words))
        stop = toolkit.language.final_stop(words)
        return cls(tokens, repairs, words, Sentence(written + stop, (*words, stop)))

    def without_stop(self, edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Turn the model's edits into edits of `words`, none of which involves the added stop."""
        size = len(self.words)
        if len(self.sentence.words) == size:
            return list(edits)
        kept = []
        for edit in (edit for edit in edits if edit.start <= size):
            new = edit.words
            if edit.end > size and not (new and _STOP.fullmatch(new[-1])):
                continue  # This edit would make sense only if the sentence went on.
            while edit.end >= size and new and _STOP.fullmatch(new[-1]):
                new = new[:-1]
            # A stop in the place of the last word says that the stop is missing, and no more.
            if new != self.words[edit.start : edit.end] and (new or not edit.words):
                kept.append(replace(edit, end=min(edit.end, size), words=new))
        return kept

    def with_repairs(self, edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Merge the repairs and the edits of `words` into edits of the writer's tokens."""
        if not self.repairs:
            return list(edits)
        merged: list[TokenEdit] = []
        shift = 0
        for start, end, repairs, predicted in self._clusters(edits):
            growth = sum(len(repair.words) - 1 for repair in repairs)
            new = tuple(apply_to_words(self.words[:end], predicted)[start:])
            confidence = min(edit.confidence for edit in (*repairs, *predicted))
            kind = predicted[0].type if predicted and not repairs else ""
            merged.append(TokenEdit(start - shift, end - shift - growth, new, kind, confidence))
            shift += growth
        return merged

    def _clusters(
        self, edits: Sequence[TokenEdit]
    ) -> Iterator[tuple[int, int, list[TokenEdit], list[TokenEdit]]]:
        """Yield each span of `words` in which edits overlap, with its repairs and model edits."""
        repaired, shift = [], 0
        for repair in self.repairs:
            start = repair.start + shift
            repaired.append(replace(repair, start=start, end=start + len(repair.words)))
            shift += len(repair.words) - 1
        clusters: list[list[TokenEdit]] = []
        for edit in sort_edits([*repaired, *edits]):
            if not clusters or edit.start >= max(other.end for other in clusters[-1]):
                clusters.append([])
            clusters[-1].append(edit)
        is_repair = set(map(id, repaired))
        for cluster in clusters:
            repairs = [edit for edit in cluster if id(edit) in is_repair]
            predicted = [edit for edit in cluster if id(edit) not in is_repair]
            yield cluster[0].start, max(edit.end for edit in cluster), repairs, predicted
