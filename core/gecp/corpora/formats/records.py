"""What all layouts share: how fields become an example, and how tokenized text is recognised."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gecp.corpora.corpus import Example

MAX_SENTENCE = 10_000  # characters
TITLE_ROWS = 10  # The header or the first record is within this many rows.
NAME_THEM = "name the columns with --source-column and --reference-column"
NO_ERROR = "没有错误"
NOT_ANNOTATED = "无法标注"

ID_NAMES = frozenset({"id", "idx", "index", "no", "number", "#", "sid", "编号", "序号"})
SOURCE_NAMES = frozenset(
    "source src input original incorrect erroneous wrong sentence text original_text before "
    "orig bad ungrammatical uncorrected learner "
    "原句 原文 源句 病句 错句 错误句子 句子 修改前 错误句".split()
)
REFERENCE_NAMES = frozenset(
    "target targets tgt trg reference references ref output correct corrected correction "
    "corrections correct_text gold after right fixed good grammatical edited revised "
    "正句 正确句 改句 目标句 改正 修改 修改后 正确句子 参考 参考答案".split()
)

_APART = re.compile(r"\s[.,!?;:，。！？；：、](?!\S)|\s(?:n't|'s)(?!\S)")
_ATTACHED = re.compile(r"[^\W\d_](?:[,!?;](?!\S)|\.$|\.\s(?=[A-Z])|n't|[，。！？；：、])")


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that the user chose, each by its name or by its number from 1."""

    source: str | None = None
    references: tuple[str, ...] = ()
    header: bool | None = None
    """Whether the first row names the columns. With None, this is detected."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.references if self.source is None else (self.source, *self.references)


def column_name(header: str) -> str:
    """Normalise a header cell. `Reference 2` and `source_sentence` lose their suffixes."""
    name = re.sub(r"[\s-]+", "_", header.strip().strip('"').lower())
    if name not in SOURCE_NAMES | REFERENCE_NAMES:
        name = re.sub(r"_?\d+$|(?<=.)_(?:sentence|text)$", "", name)
    return "id" if name.endswith("_id") else name


def make_example(name: str, source: str, references: Iterable[str]) -> Example:
    """Build an example, dropping blank references and interpreting MuCGEC's two markers."""
    source = source.strip()
    given = (reference.strip() for reference in references)
    kept = (source if r == NO_ERROR else r for r in given if r and r != NOT_ANNOTATED)
    return Example(name, source, tuple(kept))


def looks_tokenized(texts: Iterable[str]) -> bool:
    """Tell whether texts are tokenized, by whether their punctuation stands apart from words.

    Args:
        texts: The sentences.

    Returns:
        One answer for all the texts.

    Example:
        >>> looks_tokenized(["Yes , he goes ."]), looks_tokenized(["Yes, he goes."])
        (True, False)
    """
    apart = attached = 0
    for text in texts:
        apart += len(_APART.findall(text))
        attached += len(_ATTACHED.findall(text))
    return apart > 3 * attached
