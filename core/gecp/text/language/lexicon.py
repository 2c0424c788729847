"""The part of a language that knows its words: their spellings, forms and relations."""

from collections.abc import Callable, Mapping, Sequence

import regex


class Lexicon:
    script = ""
    """The language's Unicode script, such as `Latin`, by which gecp recognises its files."""
    relations: Sequence[str] = ()
    """Which of `synonym`, `antonym` and `homophone` the method `related` supports."""

    def can_write(self, word: str) -> bool:
        """Check whether a model may offer a word of its backbone's vocabulary as a correction.

        Args:
            word: An entry of the vocabulary.

        Returns:
            True if it can be a word of this language.
        """
        return not self.script or bool(regex.fullmatch(rf"\p{{{self.script}}}+", word))

    def is_common(self, word: str) -> bool:
        """Check whether an everyday writer would use a token. Attacks write only such tokens.

        Args:
            word: The token.

        Returns:
            True if the token is common.
        """
        return self.can_write(word.lower())

    def spelling(self, word: str) -> str:
        """Give the keys that a writer types for a word. Words with close spellings get confused.

        Args:
            word: The word.

        Returns:
            Its typed form, such as pinyin for Chinese.
        """
        return word.lower()

    def respellings(self, word: str) -> Mapping[str, int]:
        """Find the dictionary words that are closest to a misspelt word.

        Args:
            word: The word.

        Returns:
            Each candidate with its edit distance, 1 or 2. A correct word has no candidates.
        """
        return {}

    def transforms(self) -> Mapping[str, Callable[[str], str | None]]:
        """List the word transformations that a tagger learns once for all words, as in GECToR.

        Returns:
            Functions by name. Each returns the new form of a word, or None if it does not apply.
        """
        return {"capitalize": lambda word: word[:1].upper() + word[1:], "lower": str.lower}

    def related(self, relation: str, tokens: Sequence[str], start: int, end: int) -> list[str]:
        """Find the words that an attack can substitute for a word.

        Args:
            relation: One of `relations`, or `slip` for a wrong form of the word itself.
            tokens: The tokens of the sentence.
            start: The index of the word's first token.
            end: The index after its last token.

        Returns:
            The substitutes, in the inflection and case of the original word.
        """
        return []

    def lemmas(self, word: str) -> list[str]:
        """List the keys under which to look a word up in a user's table.

        Args:
            word: The word as it is written.

        Returns:
            The keys in order of preference.
        """
        return [word.lower()]

    def refit(self, new: str, tokens: Sequence[str], at: int) -> str | None:
        """Give a substitute the inflection and case of the token that it replaces.

        Args:
            new: The substitute.
            tokens: The tokens of the sentence.
            at: The index of the token to replace.

        Returns:
            The inflected substitute, or None if it has no such form.
        """
        return new[:1].upper() + new[1:] if tokens[at][:1].isupper() else new
