"""Makes training pairs from a teacher's corrections of unlabelled text."""

from random import Random

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.corpora.corpus import Corpus, Example
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp.training.context import Context


def distil(context: Context, teacher: Checkpoint, text: Corpus, seconds: float | None) -> Corpus:
    """Have the teacher correct the text, at its own threshold (the stage `teach`)."""
    name, sentences = text.name, list(text)
    Random(derive_seed(context.seed, "teach")).shuffle(sentences)
    outputs = context.predict("teach", teacher, sentences, seconds)
    if len(outputs) < len(sentences):
        log.info(
            f"To fit the budget, the teacher corrects a random {len(outputs):,} of the "
            f"{len(sentences):,} unlabelled sentences."
        )
    pairs = zip(sentences, outputs, strict=False)
    examples = [Example(e.id, e.source, (output,), e.tokenized) for e, output in pairs]
    if not (changed := sum(example.erroneous for example in examples)):
        raise GecpError(
            f"{teacher.id} changes nothing in {name}, so it has nothing to teach. "
            "Give --unlabelled text that has errors."
        )
    log.info(f"teach: {teacher.id} changes {changed:,} of {len(examples):,} sentences.")
    return Corpus.of(f"{name}, corrected by {teacher.id}", examples)
