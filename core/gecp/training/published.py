"""The record of a corrector that others have published, which `gecp import` takes by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class PublishedCorrector:
    """Says where a published corrector is, and how to import it.

    Example:
        >>> PublishedCorrector("de", "transformers", "MIT", source="me/t5-gec").importer
        'transformers'
    """

    lang: str
    """The code of the language that the corrector corrects."""
    importer: str
    """The name of the importer that reads it."""
    licence: str
    """The terms under which its owners publish it."""
    source: str | None = None
    """Its name on the Hugging Face Hub. Without one, the user downloads it and gives the path."""
    download: str = ""
    """What the user must download, and from where, if there is no `source`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The importer's settings, such as the prompt, with which the owners run it."""
    score: str = ""
    """The score that the owners report, with its test set."""
    checked: str = "not checked"
    """How the import was checked, such as with the `real files` or a `tiny copy`."""
