"""English, assembled from its parts."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType

from gecp.plugin import Language, NoiseRule, TokenEdit
from gecp_en import contractions, damage, inflection, noise, spelling, substitutes
from gecp_en.errant_aligner import local_errant
from gecp_en.guessing import is_question
from gecp_en.tokenizer import ABBREVIATIONS, CLITIC

_BACKBONES = {
    "encoder": "distilbert/distilroberta-base",
    "encoder-decoder": "facebook/bart-base",
    "critic": "openai-community/gpt2",
}
_ATTACKS = "mapping", "synonym", "antonym", "backtranslation", "embedding"
EDIT_TYPES = {
    "ADJ": "Choice of adjective",
    "ADJ:FORM": "Comparative or superlative form",
    "ADV": "Choice of adverb",
    "CONJ": "Linking word",
    "CONTR": "Contraction",
    "DET": "Article or determiner",
    "MORPH": "Form of the word",
    "NOUN": "Choice of noun",
    "NOUN:INFL": "Plural form",
    "NOUN:NUM": "Singular or plural",
    "NOUN:POSS": "Possessive",
    "ORTH": "Capitals or spacing",
    "OTHER": "Wording",
    "PART": "Particle of the verb",
    "PREP": "Preposition",
    "PRON": "Pronoun",
    "PUNCT": "Punctuation",
    "SPELL": "Spelling",
    "VERB": "Choice of verb",
    "VERB:FORM": "Form of the verb",
    "VERB:INFL": "Irregular verb",
    "VERB:SVA": "The verb must agree with its subject",
    "VERB:TENSE": "Tense",
    "WO": "Word order",
    "": "Grammar",
}
"""Plain names for ERRANT's error types and for the aligner's coarse types."""


class English(Language):
    code = "en"
    script = "Latin"
    tokenizer = "english"
    aligner = "english"
    scoring_aligner = "errant"
    backbones = _BACKBONES
    starter = Path(__file__).parent / "starter"
    abbreviations = ABBREVIATIONS | {"e.g", "i.e", "a.m", "p.m", "u.s", "u.k"}
    protected = r"[^\P{L}\p{ASCII}]"  # a word with an accent is a name or a loan
    negations = damage.NEGATIONS
    locales = ("en-US", "en-GB", "en-AU", "en-CA", "en-NZ", "en-ZA")
    edit_types = EDIT_TYPES
    errors_per_token = 0.09
    relations = ("synonym", "antonym")
    attacks = MappingProxyType({name: {} for name in _ATTACKS})

    repairs = staticmethod(contractions.missing_apostrophes)
    damages = staticmethod(damage.damages)
    respellings = staticmethod(spelling.respellings)
    related = staticmethod(substitutes.related)
    refit = staticmethod(substitutes.refit)

    def space(self, left: str, right: str) -> str:
        return "" if CLITIC.fullmatch(right) else super().space(left, right)

    def final_stop(self, words: Sequence[str]) -> str:
        return "?" if is_question(words) else "."

    def changes_negation(self, before: Sequence[str], after: Sequence[str]) -> bool:
        return super().changes_negation(before, after) or damage.swaps_for_opposite(before, after)

    def can_write(self, word: str) -> bool:
        """Subword vocabularies also hold the starts of words, such as `recomm`."""
        return word.isascii() and (word[0].isupper() or inflection.is_word(word))

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        forms = {tag: partial(inflection.inflect, tag=tag) for tag in inflection.TAGS}
        return {**super().transforms(), **forms}

    def classify(self, words: Sequence[str], edits: list[TokenEdit]) -> list[TokenEdit]:
        errant = local_errant(os.environ.get("GECP_SPACY_MODEL"))
        return errant.classify(words, edits) if errant else edits

    def noise_rules(self) -> Sequence[NoiseRule]:
        return noise.RULES

    def lemmas(self, word: str) -> list[str]:
        return [word.lower(), *inflection.all_lemmas(word.lower())]
