"""The part of a language that classifies edits and explains them to a writer."""

from collections.abc import Mapping, Sequence

from gecp.text.edits import TokenEdit


class ErrorTypes:
    edit_types: Mapping[str, str] = {"WO": "Word order", "PUNCT": "Punctuation", "": "Grammar"}
    """A plain name for each error type, or for the part of a type after its first colon. The key
    `""` covers all other types.
    """
    phrases = (
        "{kind}: add “{new}”.",
        "{kind}: remove “{old}”.",
        "{kind}: write “{new}”, not “{old}”.",
    )
    """The templates that explain an insertion, a deletion and a replacement."""

    def classify(self, words: Sequence[str], edits: list[TokenEdit]) -> list[TokenEdit]:
        """Refine the error types that the aligner gave. The default changes nothing.

        Args:
            words: The tokens of the source sentence.
            edits: The sentence's edits, in order.

        Returns:
            The same edits with finer types.
        """
        return edits

    def describe(self, edit_type: str) -> str:
        """Name an error type in plain words.

        Args:
            edit_type: A type such as `R:WO`.

        Returns:
            Its name from `edit_types`, or the type itself if there is none.
        """
        names = edit_type, edit_type.partition(":")[2], ""
        return next((self.edit_types[name] for name in names if name in self.edit_types), edit_type)

    def explain(self, edit_type: str, old: str, new: str) -> str:
        """Explain an edit to the writer.

        Args:
            edit_type: The edit's error type.
            old: The text that the edit removes.
            new: The text that the edit inserts.

        Returns:
            One sentence, built from `phrases`.
        """
        if old.strip() != new.strip():
            old, new = old.strip(), new.strip()
        phrase = self.phrases[2 if old and new else bool(old)]
        return phrase.format(kind=self.describe(edit_type), old=old, new=new)
