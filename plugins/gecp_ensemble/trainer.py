"""`--method ensemble`: trains the run's model and its partners in turn, and combines them."""

from functools import partial
from typing import Any, Self

from pydantic import Field, model_validator

from gecp.plugin import Context, Options, Outcome, catalog, train_supervised, validate_options
from gecp_ensemble.building import write_ensemble
from gecp_ensemble.fitting import TooFewEditsError

_COMBINING_SHARE = 0.04  # This share of a budget is kept for fitting and scoring the combiner.


class Partner(Options):
    """The settings of a member that trains after the run's own model."""

    model: str = "tagger"
    """The partner has this architecture."""
    backbone: str | None = None
    """The partner starts from this pretrained model. The default is the language's."""
    share: float = Field(default=1, gt=0)
    """Under a budget, the partner gets this many times the time of the run's own model."""
    settings: dict[str, Any] = Field(default={})
    """The partner's architecture has these settings."""

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        validate_options(catalog().load("model", self.model).options, self.settings, self.model)
        return self


class TrainerOptions(Options):
    """The settings of `--method ensemble`."""

    partners: tuple[Partner, ...] = Field(default=(Partner(),), min_length=1)
    """These models train on the run's `train` pairs, and join the run's own model."""


class EnsembleTrainer:
    options = TrainerOptions

    def run(self, context: Context) -> Outcome:
        partners: tuple[Partner, ...] = context.options.partners
        combining = context.time_left(_COMBINING_SHARE) or 0.0
        weight = sum(partner.share for partner in partners)
        members = [train_supervised(context, share=(1 - _COMBINING_SHARE) / (1 + weight))]
        for number, partner in enumerate(partners, 1):
            left = context.time_left()
            seconds = left and max(left - combining, 0) * partner.share / weight
            weight -= partner.share
            trained = context.fit_and_score(
                f"partner-{number}",
                None,
                context.data.train,
                seconds,
                model=partner.model,
                backbone=partner.backbone,
                settings=partner.settings,
            )
            members.append(trained)
        best = max(members, key=lambda member: member.score.value)
        checkpoints = [member.checkpoint for member in members]
        write = partial(write_ensemble, checkpoints, context.data.dev, None)
        try:
            combined = context.derive("ensemble", checkpoints, write)
        except TooFewEditsError:
            return Outcome(best, "The members make too few edits on dev to fit an ensemble.")
        if combined.score.value < best.score.value:
            return Outcome(best, f"The ensemble scores below {best.checkpoint.id} on dev.")
        return Outcome(combined, "The ensemble was fitted on dev, which flatters its score there.")
