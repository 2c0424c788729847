"""The settings of CSA, of the paper's analyses, and of gecp's own variations."""

from types import MappingProxyType
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from gecp.plugin import Options

METHODS = "csa", "csa-paper"
Variant = Literal["self", "hard", "distill"]


class CsaOptions(Options):
    """The settings of the `csa` method."""

    earlier = MappingProxyType({"attack": "none", "attacked": 0, "average": False})

    variant: Variant = "hard"
    """A failure becomes a pair from output to reference (`self`), from source to reference
    (`hard`), or from source to output (`distill`)."""
    cycles: int = Field(5, ge=1)
    """A run has at most this many cycles."""
    p: int | None = Field(None, ge=1)
    """This is the paper's P. It sets the default of `augment_cycles`, `window` and `patience`."""
    augment_cycles: int = Field(2, ge=0)
    """The first phase, which trains on all failures, lasts this many cycles."""
    window: int = Field(2, ge=1)
    """The second phase trains on the intersection of the failures of the last N cycles."""
    patience: int = Field(2, ge=1)
    """The run stops after this many cycles in a row without a better dev score."""
    intersect_by: Literal["pair", "id"] = "pair"
    """The intersection compares failures by the exact text of their pair (`pair`), or by the
    training example that they come from (`id`)."""
    attack: str = "mapping"
    """Each cycle is also scored on a copy of dev that this attack has perturbed, once and at random
    places. With `none`, only clean dev counts, and no training source is attacked either."""
    select: Literal["best", "last"] = "best"
    """The run returns the `best` cycle by the mean of its clean and attacked dev scores, or the
    `last` cycle. With `last`, `patience` has no effect."""
    tune_size: int = Field(3000, ge=1)
    """Without a tuning set, each cycle tunes on this many ordinary training pairs."""
    base_share: float = Field(0.7, gt=0, lt=1)
    """Under a budget, this share of it trains the base model."""
    planned_cycles: int = Field(3, ge=1)
    """Under a budget, the time left after the base model is divided among at most this many
    cycles. There are fewer if scoring would take over a quarter of each."""

    direct: bool = False
    """If true, there is no second phase. This is DIR in the paper's Table 9."""
    reserve: float = Field(1, ge=0, le=1)
    """The second phase trains on this share of its set. This is the reserving rate of the paper's
    Table 12."""
    subset: Literal["all", "unlearned", "uncertain"] = "all"
    """The second phase can keep only the failures whose output stays the same throughout the window
    (`unlearned`), or only those whose output changes (`uncertain`)."""
    reverse_pairs: bool = False
    """If true, the second phase swaps source and target of its pairs (the paper's section
    6.5.2)."""
    control: Literal["epochs", "steps"] | None = None
    """A control trains on ordinary pairs instead of failures, either for as many `epochs` as CSA
    does, or for as many `steps` as the run `steps_of` took."""
    steps_of: str | None = None
    """This names the finished CSA run whose steps `control="steps"` matches."""

    pool: int | None = Field(None, ge=1)
    """The cycles look for failures in a random sample of this many training pairs. By default, they
    look in all that fit the budget."""
    attacked: float = Field(1, ge=0, le=10)
    """For each source that a cycle corrects, it also corrects this many that `attack` has freshly
    perturbed, and trains on those failures too. This is not in the paper."""
    average: bool = True
    """If true, each stage of a cycle ends by averaging its weights with those that it started from,
    which get the model's share `post_average`. This is not in the paper."""
    replay: float = Field(0, ge=0, le=10)
    """Each cycle mixes in this many ordinary pairs per failure. This is not in the paper."""
    noise: float = Field(0, ge=0, le=1)
    """Before each decoding, the sources get this many fresh synthetic errors per token. This is not
    in the paper."""

    @model_validator(mode="before")
    @classmethod
    def _apply_p(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("p") is not None:
            return dict.fromkeys(("augment_cycles", "window", "patience"), values["p"]) | values
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.control == "steps") != (self.steps_of is not None):
            raise ValueError('give control="steps" and steps_of=RUN together')
        if self.subset != "all" and self.window < 2:
            raise ValueError("a subset compares outputs, so it needs a window of 2 or more")
        return self


class PaperOptions(CsaOptions):
    """The settings of the `csa-paper` method, whose defaults leave out all that gecp adds."""

    variant: Variant = "self"
    """The paper's main method trains from the model's outputs."""
    attack: str = "none"
    """The paper selects cycles by the clean dev score alone."""
    attacked: float = Field(0, ge=0, le=10)
    """The paper never trains on attacked sources."""
    average: bool = False
    """The paper keeps the weights that each stage ends with."""
