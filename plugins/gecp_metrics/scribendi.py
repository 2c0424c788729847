"""The Scribendi score (Islam and Magnani 2021), from the optional package `gec-metrics`.

A changed sentence counts +1 if GPT-2 finds it more probable and it stays close to its source, and
otherwise -1. An unchanged sentence counts 0.
"""

import warnings
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from statistics import fmean
from typing import Any

from gecp import Example, GecpError, Score
from gecp.plugin import Toolkit

MODEL = "openai-community/gpt2"
_BATCH = 8  # Each sentence of a batch holds GPT-2's logits for all its subwords.


class Scribendi:
    reference_free = True

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._sources, self._metric = [example.source for example in gold], _load(MODEL)
        self._signature = f"scribendi|model:{MODEL}|mean|gec-metrics:{version('gec-metrics')}"

    def measure(self, hypotheses: Sequence[str]) -> list[int]:
        pairs = list(zip(self._sources, hypotheses, strict=True))
        limit = self._metric.model.config.n_positions - 1
        for number, pair in enumerate(pairs, 1):
            if (
                pair[0] != pair[1]
                and max(len(self._metric.tokenizer.tokenize(t)) for t in pair) > limit
            ):
                raise GecpError(f"Sentence {number} is over GPT-2's {limit:,} subwords. Split it.")
        return list(self._metric.score_sentence(self._sources, list(hypotheses)))

    def aggregate(self, statistics: Sequence[int]) -> Score:
        return Score("scribendi", fmean(statistics), None, self._signature)


@cache
def _load(model: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            from gec_metrics.metrics import Scribendi as Metric
    except ImportError:
        raise GecpError("scribendi needs gec-metrics. Install gecp's `scribendi` extra.") from None
    try:
        return Metric(Metric.Config(model=model, no_cuda=True, batch_size=_BATCH))
    except OSError as error:
        raise GecpError(f"scribendi cannot load {model}. Check the network.") from error
