"""The settings of CSA, of the paper's analyses, and of gecp's own variations."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from gecp.plugin import Options

Variant = Literal["self", "hard", "distill"]
Identity = Literal["pair", "id"]
Subset = Literal["all", "unlearned", "uncertain"]


class CsaOptions(Options):
    variant: Variant = "self"
    """Output to gold (self), source to gold (hard), or source to output (distill)."""
    cycles: int = Field(5, ge=1)
    """The most cycles to run."""
    p: int | None = Field(None, ge=1)
    """The paper's P: the default of the next three."""
    augment_cycles: int = Field(2, ge=0)
    """The length of the first phase."""
    window: int = Field(2, ge=1)
    """How many of the latest sets the second phase intersects."""
    patience: int = Field(2, ge=1)
    """Stop after so many cycles in a row without a better dev score."""
    intersect_by: Identity = "pair"
    """Whether sets share a pair's exact text (pair), or the example behind it (id)."""
    select: Literal["best", "last"] = "best"
    """The cycle to return. With last, patience does not count."""
    tune_size: int = Field(3000, ge=1)
    """Without a tuning set, how many ordinary training pairs each cycle tunes on."""
    base_share: float = Field(0.7, gt=0, lt=1)
    """Under a budget, the share of it that trains the base model."""
    planned_cycles: int = Field(3, ge=1)
    """Under a budget, the number of cycles that the rest of it is divided among."""

    direct: bool = False
    """DIR (Table 9): no second phase."""
    reserve: float = Field(1, ge=0, le=1)
    """The reserving rate (Table 12): the share of the second phase's set that is trained on."""
    subset: Subset = "all"
    """Of that set, the failures whose output stays the same, or those whose output changes."""
    reverse_pairs: bool = False
    """Swap the sides of that set's pairs (section 6.5.2)."""
    control: Literal["epochs", "steps"] | None = None
    """Train on ordinary pairs in the failures' place: for a pass, or for a CSA run's steps."""
    steps_of: str | None = None
    """That run."""

    replay: float = Field(0, ge=0, le=10)
    """Not in the paper: ordinary pairs to mix in, for each failure."""
    noise: float = Field(0, ge=0, le=1)
    """Not in the paper: fresh mistakes per token, put into the sources before each decoding."""

    @model_validator(mode="before")
    @classmethod
    def _spread_p(cls, values: Any) -> Any:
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
