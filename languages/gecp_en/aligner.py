"""English alignment, with coarse edit types that need no parser."""

from collections.abc import Sequence

from gecp.plugin import LevenshteinAligner
from gecp.plugin.text import MIN_SIMILARITY, is_reordering
from gecp_en.inflection import forms, is_word, lemmas
from gecp_en.words import BE, CONJUNCTIONS, DETERMINERS, MODALS, PREPOSITIONS, PRONOUNS

_CLASSES = {
    "DET": DETERMINERS,
    "PREP": PREPOSITIONS,
    "PRON": PRONOUNS,
    "CONJ": CONJUNCTIONS,
    "VERB": MODALS | BE | {"do", "does", "did", "has", "have", "had"},
}


class EnglishAligner(LevenshteinAligner):
    def likeness(self, old: str, new: str) -> float:
        old, new = old.lower(), new.lower()
        if old == new:
            return 1.0
        if _share_lemma(old, new):
            return 0.9
        same_class = _word_class([old, new]) != "OTHER"
        return max(super().likeness(old, new), MIN_SIMILARITY * same_class)

    def classify(self, old: Sequence[str], new: Sequence[str]) -> str:
        """`M`, `U` or `R`, and a category named as in ERRANT."""
        if is_reordering(old, new):
            return "R:WO"
        before, after = [word.lower() for word in old], [word.lower() for word in new]
        category = _word_class(before + after)
        if "".join(before) == "".join(after):
            category = "ORTH"
        elif len(old) == len(new) == 1 and category in ("OTHER", "VERB"):
            category = _form_change(before[0], after[0]) or category
        return f"{super().classify(old, new)}:{category}"


def _word_class(words: Sequence[str]) -> str:
    if not any(char.isalnum() for word in words for char in word):
        return "PUNCT"
    return next((name for name, known in _CLASSES.items() if known.issuperset(words)), "OTHER")


def _share_lemma(old: str, new: str) -> bool:
    first, second = ({x for found in lemmas(w).values() for x in found} for w in (old, new))
    return bool(first & second)


def _form_change(old: str, new: str) -> str | None:
    """Without a part of speech, `walk` to `walks` may be a noun's or a verb's: that is MORPH."""
    if not _share_lemma(old, new):
        close = LevenshteinAligner().likeness(old, new) > MIN_SIMILARITY
        return "SPELL" if old.isalpha() and close and not is_word(old) else None
    parts = {tag[0] for tag, form in forms(old).items() if form == new} or {"V"}
    return {"N": "NOUN:NUM", "V": "VERB:FORM", "J": "ADJ:FORM"}.get("".join(parts), "MORPH")
