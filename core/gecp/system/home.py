"""Locates the folder in which gecp keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """Return the folder that holds the registry, runs, data sets and caches.

    Returns:
        `GECP_HOME` if it is set, and otherwise the platform's data folder. It may not exist yet.

    Example:
        ```python
        cache = home_folder() / "my-plugin"
        ```
    """
    chosen = os.environ.get("GECP_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("gecp").resolve()
