"""The part of a language that keeps any model from damaging a text."""

from collections.abc import Sequence

import regex

from gecp.text.conventions import Convention, QuotationMarks
from gecp.text.edits import TokenEdit
from gecp.text.language.splitting import Splitting


class Safeguards(Splitting):
    protected = ""
    """A regular expression for further spans that a corrector must not edit."""
    conventions: Sequence[Convention] = (QuotationMarks(),)
    """The ways in which correct texts of the language differ from each other."""
    negations = ""
    """A regular expression for a negation. It is matched against lower-case tokens, joined by
    spaces if the language is `spaced`.
    """

    def final_stop(self, words: Sequence[str]) -> str:
        """Choose the punctuation that a model sees after a sentence that has none.

        Args:
            words: The tokens of the sentence.

        Returns:
            The punctuation mark.
        """
        return "."

    def repairs(self, words: Sequence[str]) -> dict[int, str]:
        """Find the errors that a rule corrects with certainty, before any model runs.

        Args:
            words: The tokens of a sentence.

        Returns:
            The corrected word for each position that has such an error.
        """
        return {}

    def damages(self, words: Sequence[str], edit: TokenEdit) -> bool:
        """Check whether an edit leaves a non-word, or makes only half of a correction.

        Args:
            words: The tokens of the sentence.
            edit: An edit that a model proposes.

        Returns:
            True if the edit should be dropped.
        """
        return False

    def changes_negation(self, before: Sequence[str], after: Sequence[str]) -> bool:
        """Check whether a span gains or loses a negation.

        Args:
            before: The tokens of the span before it is edited.
            after: The tokens of the span afterwards.

        Returns:
            True if the number of negations differs.
        """
        texts = ((" " * self.spaced).join(words).lower() for words in (before, after))
        counts = (len(regex.findall(self.negations, text)) for text in texts)
        return bool(self.negations) and len(set(counts)) > 1
