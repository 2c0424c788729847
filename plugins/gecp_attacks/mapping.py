"""The paper's "mapping and rules" attack: errors seen in a corpus, and rules for other words."""

from collections import Counter, defaultdict
from math import ceil

from pydantic import Field

from gecp import Corpus, GecpError, read_corpus
from gecp.plugin import Options, Target, TokenEdit, Toolkit, log
from gecp.plugin.attacks import Noise, corpus_errors, read_text
from gecp_attacks.substitution import Substitution, SubstitutionOptions, as_edits

MAX_PHRASE = 3
"""The largest number of words on either side of an error in the map."""
MIN_SHARE = 0.03
"""An error is dropped if it makes up less than this share of a phrase's errors."""
_STARTER_COPIES, _STARTER_PAIRS = 4, 10_000  # The noising stops at the first of these.

Words = tuple[str, ...]
_ErrorCounts = dict[Words, Counter[Words]]
_last_counts: dict[tuple[str, Toolkit], _ErrorCounts] = {}
"""The counts of the latest corpus are cached, since a report makes four attacked sets from one
corpus and aligning it takes most of their time."""


class MappingOptions(SubstitutionOptions):
    """The settings of the `mapping` attack."""

    train: str | None = None
    """The map is learned from these corrected pairs. The default is the language's starter data."""
    min_count: int = Field(default=2, ge=1)
    """An error is dropped from the map if the corpus has it fewer times than this."""


class Mapping(Substitution):
    options: type[Options] = MappingOptions
    by_token = True

    def __init__(
        self, options: MappingOptions, toolkit: Toolkit, corpus: Corpus | None = None
    ) -> None:
        super().__init__(options, toolkit)
        corpus = corpus or (read_corpus(options.train) if options.train else _starter(toolkit))
        key = corpus.stats.fingerprint, toolkit
        if key not in _last_counts:
            _last_counts.clear()
            _last_counts[key] = _count_errors(corpus, toolkit)
        counts = _last_counts[key].items()
        self._map = {good: _frequent(errors, options.min_count) for good, errors in counts}
        log.info(f"mapping: {sum(map(len, self._map.values())):,} mistakes from {corpus.name}.")

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        words, language = target.words, self._toolkit.language
        joiner = " " * language.spaced
        edits = [
            edit
            for last in range(end, min(start + MAX_PHRASE, len(words)) + 1)
            for poor in self._map.get(self._key(words[start:last]), ())
            for edit in as_edits([joiner.join(poor)], target, start, last)
        ]
        rules = [] if edits else language.related("slip", words, start, end)
        return edits or as_edits(rules, target, start, end)

    def _key(self, words: Words) -> Words:
        """Split words into the map's tokens, which a benchmark without spaces may not use."""
        toolkit = self._toolkit
        return words if toolkit.language.spaced else tuple(toolkit.words("".join(words)))


def _count_errors(corpus: Corpus, toolkit: Toolkit) -> _ErrorCounts:
    counts = defaultdict[Words, Counter[Words]](Counter)
    for good, poor, _ in corpus_errors(corpus, toolkit):
        # A capital in mid-sentence is only the trace of two sentences that were joined.
        gains_capital = poor and poor[0][0].isupper() and good[:1] and good[0].islower()
        if 0 < len(good) <= MAX_PHRASE >= len(poor) and not gains_capital:
            counts[good][poor] += 1
    return counts


def _frequent(errors: Counter[Words], min_count: int) -> list[Words]:
    cutoff = max(min_count, MIN_SHARE * errors.total())
    return [poor for poor, count in errors.most_common() if count >= cutoff]


def _starter(toolkit: Toolkit) -> Corpus:
    language = toolkit.language
    if language.starter is None:
        raise GecpError(
            f"The language {language.code!r} has no starter data to learn a mapping from. "
            "Give corrected pairs with --train."
        )
    text = read_text(language.starter / "text.txt")
    copies = min(_STARTER_COPIES, ceil(_STARTER_PAIRS / text.stats.sentences))
    noisy = Noise(language.code).pairs(text, copies, 0)
    return Corpus("the starter text with synthetic mistakes", noisy.__iter__)
