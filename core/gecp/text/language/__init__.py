"""The base class of language packs, assembled from five parts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gecp.extensions.catalog import UNDETERMINED
from gecp.text.language.error_types import ErrorTypes
from gecp.text.language.lexicon import Lexicon
from gecp.text.language.noise import NoiseRule, SyntheticErrors
from gecp.text.language.safeguards import Safeguards
from gecp.text.language.splitting import Splitting

__all__ = ["Language", "NoiseRule"]


class Language(Safeguards, Splitting, Lexicon, SyntheticErrors, ErrorTypes):
    """A language pack. Subclass it, override what differs, and register it in `gecp_languages`.

    This class names the language's default components. Its base classes each have one job:
    splitting text, the lexicon, safeguards, synthetic errors and error types. Every member has a
    default that suits a language written with spaces.

    Example:
        >>> class German(Language):
        ...     code = "de"
        ...     abbreviations = frozenset({"dr", "z.b"})
        >>> list(German().sentence_ends("Dr. Lee kommt. Gut."))
        [15]
    """

    code = UNDETERMINED
    """The ISO 639 code that users give to `--lang`."""
    tokenizer = "words"
    """The name of the default tokenizer."""
    aligner = "levenshtein"
    """The name of the default aligner."""
    metric = "m2"
    """The metric for a corpus that does not name one."""
    scoring_aligner: str | None = None
    """The aligner of the language's official scorer, if there is one."""
    backbones: Mapping[str, str] = {"encoder": "FacebookAI/xlm-roberta-base"}
    """The default pretrained model for each role that an architecture asks for."""
    starter: Path | None = None
    """A folder for a run that names no data. It has correct sentences in `text.txt`, and may have
    corrected pairs in `pairs.tsv` and `dev.tsv`, and sentences for false alarms in `clean.txt`."""
    starter_false_alarms: float | None = None
    """The default of `max_false_alarms` in a run on the starter corpus."""
    attacks: Mapping[str, Mapping[str, object]] = {"mapping": {}, "backtranslation": {}}
    """The attackers of a robustness report, each with its settings for this language."""
    locales: Sequence[str] = ()
    """The codes, such as `en-US`, by which LanguageTool clients select the language."""
