"""Mapping and rules: a good-to-poor map from a corpus, and rules for the words outside it."""

from collections import Counter, defaultdict

from pydantic import Field

from gecp import Corpus, GecpError, read_corpus
from gecp.plugin import Options, Target, TokenEdit, Toolkit, log
from gecp.plugin.attacks import MAX_PHRASE, Noise, extract_errors, read_text, sample_pairs
from gecp_attacks.lexical import as_edits
from gecp_attacks.substitution import Substitution, SubstitutionOptions

MIN_SHARE = 0.03  # of a phrase's mistakes, for an entry not to be rare
_STARTER_COPIES = 4

Words = tuple[str, ...]
_Mistakes = dict[Words, Counter[Words]]
_latest: dict[tuple[str, Toolkit], _Mistakes] = {}
"""A report makes four sets from one corpus, and aligning it is most of their time."""


class MappingOptions(SubstitutionOptions):
    train: str | None = None
    """The corrected pairs to learn from. By default, the language's starter data."""
    min_count: int = Field(default=2, ge=1)
    """An entry that was seen less often is dropped."""


class Mapping(Substitution):
    options: type[Options] = MappingOptions

    def __init__(
        self, options: MappingOptions, toolkit: Toolkit, corpus: Corpus | None = None
    ) -> None:
        super().__init__(options, toolkit)
        corpus = corpus or (read_corpus(options.train) if options.train else _starter(toolkit))
        key = corpus.stats.fingerprint, toolkit
        if key not in _latest:
            _latest.clear()
            _latest[key] = _mistakes(corpus, toolkit)
        self._map = {
            good: kept
            for good, ways in _latest[key].items()
            if (kept := _common(ways, options.min_count))
        }
        log.info(f"mapping: {sum(map(len, self._map.values())):,} mistakes from {corpus.name}.")

    def units(self, target: Target) -> list[tuple[int, int]]:
        return [(at, at + 1) for at in range(len(target.words))]

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        words, language = target.words, self._kit.language
        joiner = " " * language.spaced
        found = [
            edit
            for last in range(end, min(start + MAX_PHRASE, len(words)) + 1)
            for poor in self._map.get(self._key(words[start:last]), ())
            for edit in as_edits([joiner.join(poor)], target, start, last)
        ]
        rules = [] if found else language.related("slip", words, start, end)
        return found or as_edits(rules, target, start, end)

    def _key(self, words: Words) -> Words:
        """The map is in the language's tokens, which an unspaced benchmark's need not be."""
        return words if self._kit.language.spaced else tuple(self._kit.words("".join(words)))


def _mistakes(corpus: Corpus, toolkit: Toolkit) -> _Mistakes:
    counts = defaultdict[Words, Counter[Words]](Counter)
    for right, wrong in sample_pairs(corpus, toolkit):
        for good, poor, _ in extract_errors(right, wrong, toolkit):
            # A capital in mid-sentence is only the trace of two sentences that were joined.
            gains_capital = poor and poor[0][0].isupper() and good[:1] and good[0].islower()
            if 0 < len(good) <= MAX_PHRASE >= len(poor) and not gains_capital:
                counts[good][poor] += 1
    return counts


def _common(ways: Counter[Words], least: int) -> list[Words]:
    return [poor for poor, n in ways.most_common() if n >= max(least, MIN_SHARE * ways.total())]


def _starter(toolkit: Toolkit) -> Corpus:
    language = toolkit.language
    if language.starter is None:
        raise GecpError(
            f"The language {language.code!r} has no starter data to learn a mapping from. "
            "Give corrected pairs with --train."
        )
    noisy = Noise(language.code).pairs(read_text(language.starter / "text.txt"), _STARTER_COPIES, 0)
    return Corpus("the starter text with synthetic mistakes", noisy.__iter__)
