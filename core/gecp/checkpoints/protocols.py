"""The optional ability of a model that `gecp export` needs."""

from pathlib import Path
from typing import Protocol, runtime_checkable

from gecp.system.abilities import Ability
from gecp.text.toolkit import Toolkit


@runtime_checkable
class Exports(Protocol, metaclass=Ability):
    """A model that can write a copy of a checkpoint that corrects without torch."""

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        """Write the files of the export, which the model's `load` must be able to read.

        Args:
            path: The checkpoint's folder.
            toolkit: The language, tokenizer and aligner that the checkpoint was trained with.
            out: An empty folder for the model's files. The core adds the manifest.
        """
