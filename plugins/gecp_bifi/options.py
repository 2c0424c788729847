"""The settings of the method `bifi`."""

from pydantic import Field

from gecp.plugin import Options


class BifiOptions(Options):
    critic: str | None = None
    """The critic, named as for `--critic`. The default is the language's, which in English is
    GPT-2."""
    rounds: int = Field(1, ge=1)
    """The number of rounds. Each takes a new sample of the text, if there is more than it needs."""
    sentences: int = Field(20_000, ge=1)
    """The most unlabelled sentences in a round. A budget may allow fewer."""
    max_words: int = Field(60, ge=1)
    """Longer sentences are left out, since the critic is slow on them."""
    breaker_threshold: float = Field(0.1, ge=0, le=1)
    """The breaker's threshold, which is low because any one error is unlikely."""
    labelled: float = Field(1, ge=0)
    """The fixer also trains on this many of the run's own pairs for each new pair."""
    breaker_pairs: int = Field(5000, ge=0)
    """The breaker also trains on at most this many of the run's own pairs."""
    control: bool = False
    """If true, each round also trains a control on the run's own pairs for the same steps, and
    reports the difference on dev."""
    base_share: float = Field(0.5, gt=0, lt=1)
    """Without `--from`, training the first fixer gets this share of the budget."""
