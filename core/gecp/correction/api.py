"""`gecp.load`, which turns the name of a checkpoint into a corrector."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gecp.checkpoints.lookup import find_checkpoint
from gecp.correction.corrector import Corrector


def load(
    ref: str | Path = "best",
    lang: str | None = None,
    *,
    engine: str = "auto",
    tokenizer: str | None = None,
    aligner: str | None = None,
    decoding: Mapping[str, Any] | None = None,
    critic: str | None = None,
    caution: float | None = None,
    ignore_types: Iterable[str] = (),
    type_thresholds: Mapping[str, float] | None = None,
) -> Corrector:
    """Load a checkpoint as a corrector.

    Every file of the checkpoint is verified against its manifest. Loading takes much longer than
    correcting a sentence, so load once and pass many texts to each call.

    Args:
        ref: `"best"`, a checkpoint's id, an alias, a folder, or `OWNER/NAME` on the Hugging Face
            Hub. A folder needs no registry.
        lang: The language code, such as `"en"`. It chooses among the best checkpoints of several
            languages. Any other `ref` must correct this language.
        engine: How to run the network: `"auto"`, `"int8"`, `"float32"`, `"torch"` or `"reference"`.
        tokenizer: The name of a tokenizer to use instead of the checkpoint's.
        aligner: The name of an aligner to use instead of the checkpoint's.
        decoding: Decoding settings to override, such as `{"beam": 5}`.
        critic: A language model, or `KIND:MODEL`. A correction is kept only if it passes.
        caution: A `caution` to use instead of the checkpoint's.
        ignore_types: The error types, such as `"PUNCT"` or `"M:DET"`, of which no edit is made.
        type_thresholds: For some error types, a confidence that their edits must also reach.

    Returns:
        The corrector.

    Raises:
        GecpError: The checkpoint is missing or damaged, it corrects another language, or its model
            lacks one of the decoding settings.

    Example:
        ```python
        corrector = gecp.load("best", "en")
        (result,) = corrector.correct(["She go home."])
        print(result.corrected)
        ```
    """
    checkpoint = find_checkpoint(ref, lang)
    corrector = Corrector.open(checkpoint, engine, tokenizer, aligner, decoding, critic)
    return corrector.limited(
        caution=caution, ignore_types=ignore_types, type_thresholds=type_thresholds
    )
