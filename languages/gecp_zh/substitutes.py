"""Finds the words that an attack can substitute for a word."""

from collections.abc import Sequence

from gecp_zh import lexicon

MAX_SUBSTITUTES = 5  # Only a word's N likeliest synonyms or homophones are used.


def related(relation: str, tokens: Sequence[str], start: int, end: int) -> list[str]:
    word = "".join(tokens[start:end])
    if relation == "synonym":
        return [*filter(lexicon.is_common, lexicon.synonyms(word))][:MAX_SUBSTITUTES]
    if not lexicon.is_han(word):
        return []
    # The relation `slip` also gives homophones: of the whole word, or else of one character.
    homophones = lexicon.homophones(word)[0][:MAX_SUBSTITUTES] if len(word) <= 2 else []
    return homophones or [
        word[:at] + new + word[at + 1 :]
        for at, character in enumerate(word)
        for new in lexicon.homophones(character)[0][:2]
    ]
