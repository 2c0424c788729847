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

MAX_PHRASE = 3  # words in a mistake that is replayed
SAMPLE = 100_000  # pairs are looked at, drawn from the whole corpus
_PROBES = 200  # sentences show what types of edit each rule makes

Words = tuple[str, ...]


def fitted_rules(real: Corpus, kit: Toolkit, rate: float | None) -> RuleNoise:
    """Mistakes that recur are replayed. The pack's rules stand in for the rest, type by type."""
    pairs = list(sample_pairs(real, kit))
    mistakes: Counter[tuple[Words, Words, str]] = Counter()
    erroneous = tokens = 0
    for right, wrong in pairs:
        own = extract_errors(right, wrong, kit)
        erroneous, tokens = erroneous + bool(own), tokens + len(right) * bool(own)
        mistakes.update(own)

    replayed: defaultdict[Words, Counter[Words]] = defaultdict(Counter)
    rest: Counter[str] = Counter()
    for (right, wrong, kind), count in mistakes.items():
        if count > 1 and 0 < len(right) <= MAX_PHRASE:
            replayed[right][wrong] += count
        else:
            rest[kind] += count
    clean = [right for right, _ in pairs]
    rules = [*_reweighted(kit, clean, rest), _replay(replayed, clean)]
    if not any(rule.weight for rule in rules):
        raise GecpError(f"{real.name} has too few edits to fit noise to. Give a larger corpus.")
    measured = mistakes.total() / tokens
    return RuleNoise(rules, measured if rate is None else rate, 1 - erroneous / len(pairs))


def extract_errors(right: Words, wrong: Words, kit: Toolkit) -> list[tuple[Words, Words, str]]:
    """Each whole edit's right words, wrong words and type. An added word has the one before it."""
    found = []
    for edit in kit.aligner.align(right, wrong):
        before = right[max(edit.start - 1, 0) : edit.start] if edit.start == edit.end else ()
        found.append((before + right[edit.start : edit.end], before + edit.words, edit.type))
    return found


def sample_pairs(real: Corpus, kit: Toolkit) -> Iterator[tuple[Words, Words]]:
    """The right words and the wrong ones."""
    rng, share = Random(0), SAMPLE / max(real.stats.references, 1)
    for example in real:
        for reference in example.references:
            if rng.random() < share and reference.strip():
                right, wrong = (
                    kit.words(t, example.tokenized) for t in (reference, example.source)
                )
                yield tuple(right), tuple(wrong)


def _reweighted(kit: Toolkit, clean: Sequence[Words], wanted: Counter[str]) -> list[NoiseRule]:
    """Each type's count is divided among the rules that make it, by their own weights."""
    rules, rng = kit.language.noise_rules(), Random(0)
    made = [Counter[str]() for _ in rules]
    for words in rng.sample(clean, min(_PROBES, len(clean))):
        for rule, types in zip(rules, made, strict=True):
            if edit := place(rule, words, (), rng):
                types.update(
                    e.type for e in kit.aligner.align(words, apply_to_words(words, [edit]))
                )
    shares = [
        {kind: rule.weight * count / types.total() for kind, count in types.items()}
        for rule, types in zip(rules, made, strict=True)
    ]
    totals = {kind: sum(share.get(kind, 0) for share in shares) for kind in wanted}
    return [
        replace(
            rule, weight=sum(wanted[k] * own / totals[k] for k, own in share.items() if wanted[k])
        )
        for rule, share in zip(rules, shares, strict=True)
    ]


def _replay(table: dict[Words, Counter[Words]], clean: Sequence[Words]) -> NoiseRule:
    """A phrase goes wrong as often, and in the same ways, as it did in the corpus."""

    def phrases(words: Sequence[str], start: int) -> Iterator[Words]:
        ends = range(start + 1, min(start + MAX_PHRASE, len(words)) + 1)
        return (phrase for end in ends if (phrase := tuple(words[start:end])) in table)

    seen = Counter(p for words in clean for i in range(len(words)) for p in phrases(words, i))

    def corrupt(words: Sequence[str], position: int, rng: Random) -> TokenEdit | None:
        for phrase in phrases(words, position):
            ways = table[phrase]
            if rng.random() * seen[phrase] < ways.total():
                wrong = rng.choices(list(ways), list(ways.values()))[0]
                return TokenEdit(position, position + len(phrase), wrong)
        return None

    return NoiseRule("replayed", sum(ways.total() for ways in table.values()), corrupt)
