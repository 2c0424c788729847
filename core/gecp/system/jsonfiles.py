"""Reads and writes the JSON files in run folders and caches."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError

Content = TypeVar("Content")


def write_json(file: Path, value: object) -> None:
    with atomic_write(file) as draft:
        draft.write_text(json.dumps(value), "ascii")


def read_json(file: Path, kind: type[Content], advice: str) -> Content:
    """Read a JSON file and validate its content.

    Args:
        file: The file to read.
        kind: The type that the content must have.
        advice: The sentence that tells the user what to do if the file is damaged or missing.

    Returns:
        The content as a value of `kind`.

    Raises:
        GecpError: The file is damaged or missing.

    Example:
        ```python
        counts = read_json(folder / "counts.json", dict[str, int], "Train the model again.")
        ```
    """
    try:
        return TypeAdapter(kind).validate_python(json.loads(file.read_bytes()))
    except (ValueError, RecursionError, FileNotFoundError) as error:
        problem = "damaged" if file.exists() else "missing"
        raise GecpError(f"{file} is {problem}. {advice}") from error
