"""The defences that CSA is compared with. Each post-trains a base model once per attack size."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from random import Random
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

import gecp
from gecp.plugin import Context, Cycle, Options, Outcome, Scored, derive_seed, prepare_base
from gecp.plugin.attacks import apply_perturbations, perturb
from gecp_attacks.mapping import Mapping, MappingOptions

Size = TypeVar("Size", int, float)
_AS_LIST = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])


class DefenceOptions(Options):
    """The settings that both defences have."""

    sentences: int = Field(3000, ge=1)
    """The defence trains on a random sample of this many training pairs."""
    base_share: float = Field(0.7, gt=0, lt=1)
    """Under a budget, this share of it trains the base model."""


class AdversarialOptions(DefenceOptions):
    """The settings of the `adversarial` method."""

    sizes: Annotated[tuple[PositiveInt, ...], _AS_LIST, Field(min_length=1)] = (2,)
    """These are the numbers of perturbations per sentence to try. The dev score picks one."""


class GradientOptions(DefenceOptions):
    """The settings of the `gradient` method."""

    sizes: Annotated[tuple[PositiveFloat, ...], _AS_LIST, Field(min_length=1)] = (0.1,)
    """These are the perturbation norms (the paper's tau) to try. The dev score picks one."""
    mix: float = Field(0.5, gt=0, le=1)
    """This is the paper's gamma: loss = (1 - mix) * clean loss + mix * perturbed loss."""


class Adversarial:
    """Trains on pairs that the mapping attack has perturbed where the base is least confident."""

    options = AdversarialOptions

    def run(self, context: Context) -> Outcome:
        base = prepare_base(context, context.options.base_share)
        sample, toolkit = _sample(context), context.toolkit
        attacker = cache(lambda: Mapping(MappingOptions(), toolkit, context.data.train))

        def pairs(count: int) -> list[gecp.Example]:
            victim = partial(gecp.Corrector.open, base.checkpoint)
            perturbations = perturb(sample, attacker(), toolkit, victim, count, context.seed)
            both = zip(sample, perturbations, strict=True)
            return sample + [apply_perturbations(e, edits, toolkit) for e, edits in both if edits]

        def fit(name: str, count: int, seconds: float | None) -> Scored:
            corpus = gecp.Corpus("ordinary and attacked pairs", cache(partial(pairs, count)))
            return context.fit_and_score(name, base.checkpoint, corpus, seconds, post_training=True)

        return _search_sizes(context, base, context.options.sizes, fit)


class Gradient:
    """Adds the loss on embeddings that were moved along their gradient (the paper's Appendix D)."""

    options = GradientOptions

    def run(self, context: Context) -> Outcome:
        options: GradientOptions = context.options
        context.require_model_setting("perturbation")
        base = prepare_base(context, options.base_share)
        corpus = gecp.Corpus.of("ordinary pairs", _sample(context))

        def fit(name: str, size: float, seconds: float | None) -> Scored:
            settings = {"perturbation": size, "perturbed_share": options.mix}
            return context.fit_and_score(
                name, base.checkpoint, corpus, seconds, post_training=True, settings=settings
            )

        return _search_sizes(context, base, options.sizes, fit)


def _sample(context: Context) -> list[gecp.Example]:
    pairs = list(context.data.train)
    size = min(context.options.sentences, len(pairs))
    return Random(derive_seed(context.seed, "defence")).sample(pairs, size)


def _search_sizes(
    context: Context,
    base: Scored,
    sizes: Iterable[Size],
    fit: Callable[[str, Size, float | None], Scored],
) -> Outcome:
    """Post-train the base once for each size, and return the model with the best dev score."""
    distinct, models = list(dict.fromkeys(sizes)), dict[Size, Scored]()
    for n, size in enumerate(distinct, 1):
        seconds = context.time_left(1 / (len(distinct) - n + 1))
        models[size] = model = fit(f"size-{n}", size, seconds)
        context.record(Cycle(n, f"size {size}", None, None, model.score.value, model.checkpoint.id))
    size = max(models, key=lambda size: models[size].score.value)
    gain = 100 * (models[size].score.value - base.score.value)
    remark = f"Size {size} is best on dev, {gain:+.2f} against the base. "
    return Outcome(models[size], remark + "`gecp robustness` shows what it buys under attack.")
