"""Imports a chat model that is already a corrector. The checkpoint stores its name and prompt."""

from pathlib import Path

from gecp.plugin import Imported, ImportJob, Options
from gecp_llm.config import LlmConfig
from gecp_llm.options import PROMPT, LlmOptions


class ChatImportOptions(Options):
    prompt: str = PROMPT
    """This is the system message. If it is empty, no system message is sent."""
    prefix: str = ""
    """This text goes before the sentence in the user's message."""


class ChatImporter:
    options = ChatImportOptions

    def convert(self, job: ImportJob) -> Imported:
        folder = Path(job.source).expanduser()
        backbone = str(folder.resolve()) if folder.is_dir() else job.source
        options = LlmOptions.model_validate(job.options.model_dump())
        LlmConfig(options=options, backbone=backbone, shots=[]).write(job.out)
        return Imported("llm")
