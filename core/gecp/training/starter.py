"""A language pack's starter corpus, from which a run learns when the user has no data.

Its folder has `text.txt`, and may have `pairs.tsv`, `dev.tsv` and `clean.txt`.
"""

from dataclasses import dataclass
from pathlib import Path

from gecp.corpora.corpus import Corpus
from gecp.corpora.reading import read_corpus, read_text
from gecp.system.errors import GecpError
from gecp.text.language import Language

LICENCE = "MIT"
EARLIER = "earlier"
"""The subfolder in which a pack keeps its former starter corpus, so that old runs can resume."""


@dataclass(frozen=True)
class Starter:
    text: Corpus
    """Correct sentences, for synthetic errors."""
    pairs: Corpus | None
    dev: Corpus | None

    @classmethod
    def open(cls, language: Language, earlier: bool = False) -> "Starter":
        if (folder := language.starter) is None:
            raise GecpError(
                f"The language {language.code!r} has no starter corpus. "
                "Give corrected pairs with --train, or clean text with --text."
            )
        if earlier and (folder / EARLIER).is_dir():
            folder /= EARLIER
        text = _named(read_text(folder / "text.txt"), language, "text")
        return cls(text, *(_read(folder / file, language) for file in ("pairs.tsv", "dev.tsv")))


def starter_clean_text(language: Language) -> Corpus | None:
    """Return the pack's correct sentences for counting false alarms, if it has any."""
    return _read(language.starter / "clean.txt", language) if language.starter else None


def _read(file: Path, language: Language) -> Corpus | None:
    if not file.is_file():
        return None
    corpus = read_text(file) if file.suffix == ".txt" else read_corpus(file)
    return _named(corpus, language, file.stem)


def _named(corpus: Corpus, language: Language, part: str) -> Corpus:
    return Corpus(f"{language.code}-starter-{part}", corpus.__iter__, LICENCE)
