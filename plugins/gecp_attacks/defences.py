"""The defences that CSA is compared with. Each post-trains a base, once for each size."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from random import Random
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, Field

import gecp
from gecp.plugin import (
    Attacker,
    Context,
    Cycle,
    Options,
    Outcome,
    Scored,
    derive_seed,
    train_supervised,
)
from gecp.plugin.attacks import apply_perturbations, perturb
from gecp_attacks.mapping import Mapping, MappingOptions

Size = TypeVar("Size", int, float)
_AS_LIST = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])


class DefenceOptions(Options):
    sentences: int = Field(3000, ge=1)
    """How many training pairs the defence is made from."""
    base_share: float = Field(0.7, gt=0, lt=1)
    """Under a budget, the share of it that trains the base model."""


class AdversarialOptions(DefenceOptions):
    sizes: Annotated[tuple[Annotated[int, Field(ge=1)], ...], _AS_LIST, Field(min_length=1)] = (2,)
    """Perturbations in a sentence. Each is tried, and dev chooses."""


class GradientOptions(DefenceOptions):
    sizes: Annotated[tuple[Annotated[float, Field(gt=0)], ...], _AS_LIST, Field(min_length=1)] = (
        0.1,
    )
    """The norm of the perturbation, tau. Each is tried, and dev chooses."""
    mix: float = Field(0.5, gt=0, le=1)
    """The perturbed loss's share of the whole, gamma."""


class Adversarial:
    """Adds pairs that the mapping attack has spoiled where the base is least sure."""

    options = AdversarialOptions

    def run(self, context: Context) -> Outcome:
        base, sample, kit = _base(context), _sample(context), context.toolkit
        attacker: Callable[[], Attacker] = cache(
            lambda: Mapping(MappingOptions(), kit, context.data.train)
        )

        def pairs(count: int) -> list[gecp.Example]:
            victim = partial(gecp.Corrector.open, base.checkpoint)
            found = perturb(sample, attacker(), kit, victim, count, context.seed)
            return [
                *sample,
                *(
                    apply_perturbations(e, own, kit)
                    for e, own in zip(sample, found, strict=True)
                    if own
                ),
            ]

        def fit(name: str, count: int, seconds: float | None) -> Scored:
            corpus = gecp.Corpus("ordinary and attacked pairs", cache(partial(pairs, count)))
            return context.fit_and_score(name, base.checkpoint, corpus, seconds, post_training=True)

        return _search(context, base, context.options.sizes, fit)


class Gradient:
    """Appendix D of the paper: mixes in the loss with embeddings moved along their gradient."""

    options = GradientOptions

    def run(self, context: Context) -> Outcome:
        options: GradientOptions = context.options
        context.require_model_setting("perturbation")
        base, corpus = _base(context), gecp.Corpus.of("ordinary pairs", _sample(context))

        def fit(name: str, size: float, seconds: float | None) -> Scored:
            own = {"perturbation": size, "perturbed_share": options.mix}
            return context.fit_and_score(
                name, base.checkpoint, corpus, seconds, post_training=True, settings=own
            )

        return _search(context, base, options.sizes, fit)


def _base(context: Context) -> Scored:
    if context.start:
        return context.score("base", context.start)
    return train_supervised(context, context.options.base_share)


def _sample(context: Context) -> list[gecp.Example]:
    pairs = list(context.data.train)
    size = min(context.options.sentences, len(pairs))
    return Random(derive_seed(context.seed, "defence")).sample(pairs, size)


def _search(
    context: Context,
    base: Scored,
    sizes: Iterable[Size],
    fit: Callable[[str, Size, float | None], Scored],
) -> Outcome:
    context.record(Cycle(0, "base", None, None, base.score.value, base.checkpoint.id))
    tried, found = list(dict.fromkeys(sizes)), {}
    for number, size in enumerate(tried, 1):
        own = fit(f"size-{number}", size, context.time_left(1 / (len(tried) - number + 1)))
        context.record(
            Cycle(number, f"size {size}", None, None, own.score.value, own.checkpoint.id)
        )
        found[size] = own
    size = max(found, key=lambda size: found[size].score.value)
    change = 100 * (found[size].score.value - base.score.value)
    remark = f"Size {size} is best on dev, {change:+.2f} against the base. "
    return Outcome(found[size], remark + "`gecp robustness` shows what it buys under attack.")
