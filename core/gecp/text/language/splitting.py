"""The part of a language that splits text into sentences and words, and joins tokens again."""

from collections.abc import Iterator, Sequence

import regex

_SENTENCE_END = regex.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]]*+\s+(?=["'“‘«(\[]*[\p{Lu}\p{Lo}\p{So}])"""
)


class Splitting:
    spaced = True
    """Whether spaces separate the language's words."""
    segmenters: Sequence[str] = ()
    """For a language without spaces, the tokenizers that find words, in order of preference."""
    abbreviations: frozenset[str] = frozenset()
    """Lower-case words whose full stop does not end a sentence."""

    def sentence_ends(self, line: str) -> Iterator[int]:
        """Find the sentence boundaries in a line.

        Args:
            line: One line of text.

        Yields:
            Each offset at which one sentence ends and the next begins.
        """
        for match in _SENTENCE_END.finditer(line):
            stem = regex.split(r"[^\w.]", line[max(0, match.start() - 20) : match.start()])[-1]
            is_initial = len(stem) == 1 and stem.isupper() and stem != "I"
            if not (match[0][0] == "." and (is_initial or stem.lower() in self.abbreviations)):
                yield match.end()

    def word_spans(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """Group tokens into words. By default, each token is a word.

        Args:
            tokens: The tokens of a sentence.

        Returns:
            The start and end token index of each word.
        """
        return [(at, at + 1) for at in range(len(tokens))]

    def space(self, left: str, right: str) -> str:
        """Choose the separator between two neighbouring tokens in prose.

        Args:
            left: The first token. Quotation marks are passed in their curly form.
            right: The second token.

        Returns:
            A space or an empty string.
        """
        attached = not (left.strip("([{“‘«$£€/-") and right.strip(".,;:!?%)]}”’»…/-"))
        return " " if self.spaced and not attached else ""
