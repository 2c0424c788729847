"""Makes synthetic pairs with a reverse model, which has learned to make the real errors."""

from gecp.corpora.corpus import Corpus, Example
from gecp.system.console import log
from gecp.system.seeds import derive_seed
from gecp.training.context import Context
from gecp.training.setup import REVERSE

_FIT_SHARE = 0.5  # The share of the time for training the reverse model. Decoding gets the rest.


def back_translate(context: Context, text: Corpus, seconds: float | None) -> Corpus:
    """Train a reverse model (the stage `reverse`), and decode the text (`backtranslate`)."""
    noise, fitting = context.noise, seconds and seconds * _FIT_SHARE
    reverse = context.fit(REVERSE, None, context.data.train, fitting, reverse=True)
    clean = list(text)
    settings = {"beam": noise.beam, "noise": noise.beta, "seed": derive_seed(context.seed, REVERSE)}
    decoding = seconds and seconds * (1 - _FIT_SHARE)
    outputs = context.predict("backtranslate", reverse, clean, decoding, 0.0, settings)
    if len(outputs) < len(clean):
        log.info(
            f"To fit the budget, only the first {len(outputs):,} of the {len(clean):,} clean "
            "sentences are back-translated."
        )
    pairs = zip(clean, outputs, strict=False)
    examples = (Example(e.id, noisy or e.source, (e.source,), e.tokenized) for e, noisy in pairs)
    return Corpus.of(f"{text.name}, back-translated", examples)
