"""Fits a language's noise to the edits of a real corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from gecp.corpora.corpus import Corpus
from gecp.system.errors import GecpError
from gecp.text.edits import TokenEdit, apply_to_words
from gecp.text.language import NoiseRule
from gecp.text.toolkit import Toolkit
from gecp.training.noise.rules import RuleNoise, place

MAX_PHRASE = 3
"""The largest number of words in a phrase whose errors are replayed."""
SAMPLE = 100_000  # About this many pairs are drawn from the whole corpus.
_PROBES = 200  # This many sentences are used to find the types of edit that each rule makes.

Words = tuple[str, ...]
Error = tuple[Words, Words, str]


def fitted_rules(
    real: Corpus, toolkit: Toolkit, rules: Sequence[NoiseRule], rate: float | None
) -> RuleNoise:
    """Fit noise that replays recurring errors. The language's rules make the rest, by type."""
    pairs = list(_sample_pairs(real, toolkit))
    counts: Counter[Error] = Counter()
    erroneous = tokens = 0
    for correct, noisy in pairs:
        errors = _extract_errors(correct, noisy, toolkit)
        erroneous, tokens = erroneous + bool(errors), tokens + len(correct) * bool(errors)
        counts.update(errors)

    replayed: defaultdict[Words, Counter[Words]] = defaultdict(Counter)
    rest: Counter[str] = Counter()
    for (correct, noisy, kind), count in counts.items():
        if count > 1 and 0 < len(correct) <= MAX_PHRASE:
            replayed[correct][noisy] += count
        else:
            rest[kind] += count
    clean = [correct for correct, _ in pairs]
    rules = [*_reweighted(toolkit, rules, clean, rest), _replay(replayed, clean)]
    if not any(rule.weight for rule in rules):
        raise GecpError(f"{real.name} has too few edits to fit noise to. Give a larger corpus.")
    measured = counts.total() / tokens
    return RuleNoise(rules, measured if rate is None else rate, 1 - erroneous / len(pairs))


def corpus_errors(corpus: Corpus, toolkit: Toolkit) -> Iterator[Error]:
    """Find the errors in a fixed sample of about 100,000 pairs, or in all if there are fewer.

    Args:
        corpus: The corrected pairs.
        toolkit: The toolkit whose tokenizer and aligner find the edits.

    Yields:
        For each edit, its correct words, its erroneous words and its type. For an added word, both
        sides also begin with the word before it.

    Example:
        >>> from gecp import Example
        >>> corpus = Corpus.of("one pair", [Example("1", "He go home.", ("He goes home.",))])
        >>> [error[:2] for error in corpus_errors(corpus, Toolkit.create("en"))]
        [(('goes',), ('go',))]
    """
    for clean, noisy in _sample_pairs(corpus, toolkit):
        yield from _extract_errors(clean, noisy, toolkit)


def _extract_errors(clean: Words, noisy: Words, toolkit: Toolkit) -> list[Error]:
    """List the correct words, the erroneous words and the type of each error in a pair."""
    errors = []
    for edit in toolkit.aligner.align(clean, noisy):
        before = clean[max(edit.start - 1, 0) : edit.start] if edit.start == edit.end else ()
        errors.append((before + clean[edit.start : edit.end], before + edit.words, edit.type))
    return errors


def _sample_pairs(real: Corpus, toolkit: Toolkit) -> Iterator[tuple[Words, Words]]:
    """Yield the words of a reference and of its source, for a fixed sample of a corpus."""
    rng, share = Random(0), SAMPLE / max(real.stats.references, 1)
    for example in real:
        for reference in example.references:
            if rng.random() < share and reference.strip():
                words = toolkit.words(reference, example.tokenized)
                yield tuple(words), tuple(toolkit.words(example.source, example.tokenized))


def _reweighted(
    toolkit: Toolkit, rules: Sequence[NoiseRule], clean: Sequence[Words], wanted: Counter[str]
) -> list[NoiseRule]:
    """Divide each type's count among the rules that make that type, by the rules' weights."""
    rng = Random(0)
    made = [Counter[str]() for _ in rules]
    for words in rng.sample(clean, min(_PROBES, len(clean))):
        for rule, types in zip(rules, made, strict=True):
            if edit := place(rule, words, (), rng):
                noisy = apply_to_words(words, [edit])
                types.update(e.type for e in toolkit.aligner.align(words, noisy))
    shares = [
        {kind: rule.weight * count / types.total() for kind, count in types.items()}
        for rule, types in zip(rules, made, strict=True)
    ]
    totals = {kind: sum(share.get(kind, 0) for share in shares) for kind in wanted}
    weights = (sum(wanted[k] * w / totals[k] for k, w in s.items() if wanted[k]) for s in shares)
    return [replace(rule, weight=weight) for rule, weight in zip(rules, weights, strict=True)]


def _replay(table: dict[Words, Counter[Words]], clean: Sequence[Words]) -> NoiseRule:
    """Make a rule that corrupts each phrase as often, and in the same ways, as the corpus did."""

    def phrases(words: Sequence[str], start: int) -> Iterator[Words]:
        ends = range(start + 1, min(start + MAX_PHRASE, len(words)) + 1)
        return (phrase for end in ends if (phrase := tuple(words[start:end])) in table)

    seen = Counter(p for words in clean for i in range(len(words)) for p in phrases(words, i))

    def corrupt(words: Sequence[str], position: int, rng: Random) -> TokenEdit | None:
        for phrase in phrases(words, position):
            variants = table[phrase]
            if rng.random() * seen[phrase] < variants.total():
                noisy = rng.choices(list(variants), list(variants.values()))[0]
                return TokenEdit(position, position + len(phrase), noisy)
        return None

    return NoiseRule("replayed", sum(variants.total() for variants in table.values()), corrupt)
