"""English alignment, with coarse edit types that need no parser."""

from collections.abc import Sequence

from gecp.plugin import LevenshteinAligner
from gecp_en import words as lists
from gecp_en.inflection import all_lemmas, forms, is_word

_CLASSES = {
    "DET": lists.DETERMINERS,
    "PREP": lists.PREPOSITIONS,
    "PRON": lists.PRONOUNS,
    "CONJ": lists.CONJUNCTIONS,
    "VERB": lists.MODALS | lists.PRIMARY_VERBS,
}


class EnglishAligner(LevenshteinAligner):
    def likeness(self, old: str, new: str) -> float:
        old, new = old.lower(), new.lower()
        if old == new:
            return 1.0
        if _share_lemma(old, new):
            return 0.9
        same_class = _word_class([old, new]) != "OTHER"
        return max(super().likeness(old, new), self.min_likeness * same_class)

    def classify(self, old: Sequence[str], new: Sequence[str]) -> str:
        """Return `M`, `U` or `R`, followed by a category with ERRANT's name for it."""
        if (operation := super().classify(old, new)) == "R:WO":
            return operation
        before, after = [word.lower() for word in old], [word.lower() for word in new]
        category = _word_class(before + after)
        if "".join(before) == "".join(after):
            category = "ORTH"
        elif len(old) == len(new) == 1 and category in ("OTHER", "VERB"):
            category = _form_change(before[0], after[0]) or category
        return f"{operation}:{category}"


def _word_class(words: Sequence[str]) -> str:
    if not any(char.isalnum() for word in words for char in word):
        return "PUNCT"
    return next((name for name, known in _CLASSES.items() if known.issuperset(words)), "OTHER")


def _share_lemma(old: str, new: str) -> bool:
    return not set(all_lemmas(old)).isdisjoint(all_lemmas(new))


def _form_change(old: str, new: str) -> str | None:
    """Classify a change of form. Without a tagger, `walk` to `walks` is ambiguous, and so MORPH."""
    if not _share_lemma(old, new):
        close = LevenshteinAligner().likeness(old, new) > LevenshteinAligner.min_likeness
        return "SPELL" if old.isalpha() and close and not is_word(old) else None
    parts = {tag[0] for tag, form in forms(old).items() if form == new} or {"V"}
    return {"N": "NOUN:NUM", "V": "VERB:FORM", "J": "ADJ:FORM"}.get("".join(parts), "MORPH")
