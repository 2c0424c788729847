"""Finds a victim's vulnerable words, runs an attacker on them, and applies its perturbations."""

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
    toolkit: Toolkit,
    victim: Callable[[], Corrector] | None,
    count: int | None,
    seed: int,
) -> list[Perturbations]:
    """Run an attacker on examples.

    Args:
        examples: The examples to attack.
        attacker: The attacker.
        toolkit: The language, tokenizer and aligner of the examples.
        victim: A function that loads the victim. It is called only if the attacker is guided.
            Without a victim, the positions are random.
        count: The largest number of perturbations in a sentence, or None to let the attacker
            decide.
        seed: The seed of all random choices.

    Returns:
        For each example, its perturbations, as edits of its tokens.

    Example:
        ```python
        edits = perturb(examples, attacker, toolkit, victim=None, count=1, seed=0)
        attacked = [apply_perturbations(e, row, toolkit) for e, row in zip(examples, edits)]
        ```
    """
    scores = _word_probabilities(victim(), examples) if victim and attacker.guided else None
    protection, split = Protection(toolkit.language), splitter(examples, toolkit)

    def target(number: int, example: Example, gold: Example) -> Target:
        tokens, rng = tokens_of(example, toolkit), Random(derive_seed(seed, number))
        spans = protection.spans(example.source)
        taken = [edit for edits in gold.gold or () for edit in edits]

        def allows(edit: TokenEdit) -> bool:
            is_free = not any(collide(edit, other.start, other.end) for other in taken)
            return is_free and bool(spans.allow(tokens, [edit]))

        if scores is None:
            positions = rng.sample(range(len(tokens)), len(tokens))
            if attacker.guided and not count:
                positions = positions[: (len(tokens) + 1) // 2]
        else:
            positions = _weakest(tokens, scores[number], below_mean=not count)
        free = [at for at in positions if allows(TokenEdit(at, at + 1, ("?",)))]
        return Target(tuple(t.text for t in tokens), free, count, rng, allows, split)

    pairs = zip(examples, add_gold_edits(examples, toolkit), strict=True)
    targets = [target(number, *pair) for number, pair in enumerate(pairs)]
    attacked = zip(targets, attacker.attack(targets), strict=True)
    return [_effective(*pair) for pair in attacked]


def apply_perturbations(example: Example, edits: Perturbations, toolkit: Toolkit) -> Example:
    """Perturb an example's source, and carry any gold edits over to the new source.

    Args:
        example: The clean example.
        edits: The perturbations of the example's tokens, from `perturb`.
        toolkit: The language, tokenizer and aligner of the example.

    Returns:
        The attacked example, with the same references.

    Example:
        >>> example = Example("1", "He goes home.", ("He goes home.",))
        >>> apply_perturbations(example, [TokenEdit(1, 2, ("go",))], Toolkit.create("en")).source
        'He go home.'
    """
    tokens = tokens_of(example, toolkit)
    if not example.tokenized:
        placed = toolkit.edit(example.source, tokens, edits, False)
        return replace(example, source=apply(example.source, placed))
    words = [token.text for token in tokens]
    gold = example.gold and tuple(project(words, g, edits).gold for g in example.gold)
    return replace(example, source=" ".join(apply_to_words(words, edits)), gold=gold)


def tokens_of(example: Example, toolkit: Toolkit) -> list[Token]:
    """Return the tokens of an example's source that its gold edits count."""
    chosen = replace(toolkit, named_tokenizer="whitespace") if example.tokenized else toolkit
    return chosen.tokens(example.source)


def splitter(examples: Sequence[Example], toolkit: Toolkit) -> Callable[[str], list[str]]:
    """Return a function that tokenizes new text in the way that the examples are tokenized."""
    language = toolkit.language
    if language.spaced or not examples[0].tokenized:
        return lambda text: text.split() if language.spaced else toolkit.words(text)
    if is_by_character([example.source for example in examples]):
        return lambda text: list("".join(text.split()))
    if is_in_own_tokens([example.source for example in examples], toolkit):
        return toolkit.words

    def by_word(text: str) -> list[str]:
        tokens = toolkit.words(text)
        return ["".join(tokens[start:end]) for start, end in language.word_spans(tokens)]

    return by_word


def _word_probabilities(victim: Corrector, examples: Sequence[Example]) -> list[list[ScoredWord]]:
    if not victim.offers("probabilities"):
        raise GecpError(
            "The victim's model gives no word probabilities, so its weak spots are unknown. "
            "Choose another --victim, or attack at --random positions."
        )
    scores = {}
    for tokenized in {example.tokenized for example in examples}:
        sources = (e.source for e in examples if e.tokenized == tokenized)
        scores[tokenized] = iter(victim.probabilities(sources, tokenized=tokenized))
    return [next(scores[example.tokenized]) for example in examples]


def _weakest(tokens: Sequence[Token], scored: Sequence[ScoredWord], below_mean: bool) -> list[int]:
    """Sort the positions by rising probability. The victim may have tokenized differently."""
    ends = [word.end for word in scored]

    def overlapping(token: Token) -> Iterator[float]:
        for word in scored[bisect_right(ends, token.start) :]:
            if word.start >= token.end:
                return
            yield word.probability

    probabilities = [min(overlapping(token), default=1.0) for token in tokens]
    order = sorted(range(len(tokens)), key=probabilities.__getitem__)
    mean = fmean(probabilities or [0])
    return [at for at in order if not below_mean or probabilities[at] < mean]


def _effective(target: Target, edits: Sequence[TokenEdit]) -> Perturbations:
    """Keep the edits that change their text, or none if they would empty or keep the sentence."""
    changes = [e for e in edits if e.words != target.words[e.start : e.end]]
    result = apply_to_words(target.words, changes)
    is_attack = result and result != list(target.words)
    return [TokenEdit(e.start, e.end, e.words) for e in changes] if is_attack else []
