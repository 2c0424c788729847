"""Synthetic pairs from a model that has learned to make the training data's mistakes."""

from gecp.corpora.corpus import Corpus, Example
from gecp.system.console import log
from gecp.system.seeds import derive_seed
from gecp.training.context import Context
from gecp.training.setup import REVERSE

_FIT_SHARE = 0.5  # of the time, under a budget. Decoding the text gets the rest.


def back_translate(context: Context, text: Corpus, seconds: float | None) -> Corpus:
    """The stages `reverse` and `backtranslate`."""
    real, noise = context.data.train, context.noise

    fitting, decoding = (
        None if seconds is None else seconds * s for s in (_FIT_SHARE, 1 - _FIT_SHARE)
    )
    reverse = context.fit(REVERSE, None, real.reversed(), fitting)
    clean = list(text)
    settings = {"beam": noise.beam, "noise": noise.beta, "seed": derive_seed(context.seed, REVERSE)}
    outputs = context.predict("backtranslate", reverse, clean, decoding, 0.0, settings)
    if len(outputs) < len(clean):
        log.info(
            f"To fit the budget, only the first {len(outputs):,} of the {len(clean):,} clean "
            "sentences are back-translated."
        )
    pairs = zip(clean, outputs, strict=False)
    return Corpus.of(
        f"{text.name}, back-translated",
        (Example(e.id, wrong or e.source, (e.source,), e.tokenized) for e, wrong in pairs),
    )
