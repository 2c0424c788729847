"""Finds a victim's weak spots, lets an attacker at them, and gives the attacked examples."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean

from gecp.corpora.corpus import Example
from gecp.corpora.gold import add_gold_edits, is_by_character, is_in_own_tokens
from gecp.correction.corrector import Corrector
from gecp.evaluation.attacks.projection import collide, project
from gecp.evaluation.protocols import Attacker, Target
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp.text.edits import ScoredWord, Token, TokenEdit, apply, apply_to_words
from gecp.text.protection import Protection
from gecp.text.toolkit import Toolkit

Perturbations = list[TokenEdit]


def perturb(
    examples: Sequence[Example],
    attacker: Attacker,
    kit: Toolkit,
    victim: Callable[[], Corrector] | None,
    count: int | None,
    seed: int,
) -> list[Perturbations]:
    """For each example, edits of its tokens: with `count`, up to so many.

    `victim` is loaded only if the attacker is guided. Without one, positions are random.
    """
    scores = _scores(victim(), examples) if victim and attacker.guided else None
    protection, split = Protection(kit.language), splitter(examples, kit)

    def target(number: int, example: Example, gold: Example) -> Target:
        tokens, rng = tokens_of(example, kit), Random(derive_seed(seed, number))
        spans = protection.spans(example.source)
        taken = [edit for edits in gold.gold or () for edit in edits]

        def allows(edit: TokenEdit) -> bool:
            is_free = not any(collide(edit, other.start, other.end) for other in taken)
            return is_free and bool(spans.allow(tokens, [edit]))

        if scores is None:
            positions = rng.sample(range(len(tokens)), len(tokens))
            positions = (
                positions[: (len(tokens) + 1) // 2] if attacker.guided and not count else positions
            )
        else:
            positions = _weakest(tokens, scores[number], below_mean=not count)
        free = [at for at in positions if allows(TokenEdit(at, at + 1, ("?",)))]
        return Target(tuple(t.text for t in tokens), free, count, rng, allows, split)

    pairs = zip(examples, add_gold_edits(examples, kit), strict=True)
    targets = [target(number, *pair) for number, pair in enumerate(pairs)]
    return [_checked(t, found) for t, found in zip(targets, attacker.attack(targets), strict=True)]


def apply_perturbations(example: Example, perturbations: Perturbations, kit: Toolkit) -> Example:
    """The example with its source perturbed, and any gold edits carried over."""
    tokens = tokens_of(example, kit)
    if not example.tokenized:
        edits = kit.edit(example.source, tokens, perturbations, False)
        return replace(example, source=apply(example.source, edits))
    words = [token.text for token in tokens]
    gold = example.gold and tuple(project(words, own, perturbations).gold for own in example.gold)
    return replace(example, source=" ".join(apply_to_words(words, perturbations)), gold=gold)


def tokens_of(example: Example, kit: Toolkit) -> list[Token]:
    """Those that its gold edits count."""
    return (replace(kit, named_tokenizer="whitespace") if example.tokenized else kit).tokens(
        example.source
    )


def splitter(examples: Sequence[Example], kit: Toolkit) -> Callable[[str], list[str]]:
    """Splits new text as the examples are split."""
    language = kit.language
    if language.spaced or not examples[0].tokenized:
        return lambda text: text.split() if language.spaced else kit.words(text)
    if is_by_character([example.source for example in examples]):
        return lambda text: list("".join(text.split()))
    if is_in_own_tokens([example.source for example in examples], kit):
        return kit.words

    def by_word(text: str) -> list[str]:
        tokens = kit.words(text)
        return ["".join(tokens[start:end]) for start, end in language.word_spans(tokens)]

    return by_word


def _scores(victim: Corrector, examples: Sequence[Example]) -> list[list[ScoredWord]]:
    if not victim.offers("probabilities"):
        raise GecpError(
            "The victim's model gives no word probabilities, so its weak spots are unknown. "
            "Choose another --victim, or attack at --random positions."
        )
    kinds = {
        tokenized: iter(
            victim.probabilities(
                (e.source for e in examples if e.tokenized == tokenized), tokenized=tokenized
            )
        )
        for tokenized in {example.tokenized for example in examples}
    }
    return [next(kinds[example.tokenized]) for example in examples]


def _weakest(tokens: Sequence[Token], scored: Sequence[ScoredWord], below_mean: bool) -> list[int]:
    """The tokens from the least probable up. The victim's own tokens may be other ones."""
    ends = [word.end for word in scored]

    def overlapping(token: Token) -> Iterator[float]:
        for word in scored[bisect_right(ends, token.start) :]:
            if word.start >= token.end:
                return
            yield word.probability

    chances = [min(overlapping(token), default=1.0) for token in tokens]
    order, mean = sorted(range(len(tokens)), key=chances.__getitem__), fmean(chances or [0])
    return [at for at in order if not below_mean or chances[at] < mean]


def _checked(target: Target, edits: Sequence[TokenEdit]) -> Perturbations:
    """A position counts only if its text changed, and no sentence is emptied."""
    changes = [e for e in edits if e.words != target.words[e.start : e.end]]
    result = apply_to_words(target.words, changes)
    is_attack = result and result != list(target.words)
    return [TokenEdit(e.start, e.end, e.words) for e in changes] if is_attack else []
