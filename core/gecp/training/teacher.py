"""Finds the teacher of a run that distils."""

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.system.errors import GecpError
from gecp.training.protocols import ReadsUnlabelled
from gecp.training.settings import Settings


def find_teacher(settings: Settings, trainer: object) -> Checkpoint | None:
    """Also check that unlabelled text is given exactly if the teacher or the trainer reads it."""
    is_read = isinstance(trainer, ReadsUnlabelled)
    if is_read and not settings.unlabelled:
        raise GecpError(
            f"--method {settings.method} learns from text with errors. Add --unlabelled."
        )
    if not is_read and bool(settings.teacher) != bool(settings.unlabelled):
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
    return checkpoint
