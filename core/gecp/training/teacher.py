"""Finds the teacher of a run that distils, and the text that the teacher is to correct."""

from dataclasses import dataclass

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.corpora.corpus import Corpus
from gecp.corpora.reading import read_text
from gecp.system.errors import GecpError
from gecp.training.settings import Settings


@dataclass(frozen=True)
class Teacher:
    checkpoint: Checkpoint
    texts: tuple[Corpus, ...]
    """The files of unlabelled sentences."""

    @classmethod
    def open(cls, settings: Settings) -> "Teacher | None":
        if bool(settings.teacher) != bool(settings.unlabelled):
            raise GecpError("Give --teacher and --unlabelled together.")
        if not settings.teacher:
            return None
        if not (settings.train or settings.dev):
            raise GecpError("A teacher's corrections cannot serve as the dev set. Add --dev.")
        if settings.method != "supervised" and (settings.start or not settings.train):
            raise GecpError(
                f"--method {settings.method} would not learn from the teacher here. Distil with "
                "--method supervised first, and give the result to --from."
            )
        checkpoint = find_checkpoint(settings.teacher, settings.lang)
        if checkpoint.manifest.reverse or settings.reverse:
            raise GecpError("Both the teacher and the student must correct. Leave out `reverse`.")
        texts = (read_text(path, encoding=settings.encoding) for path in settings.unlabelled)
        return cls(checkpoint, tuple(texts))
