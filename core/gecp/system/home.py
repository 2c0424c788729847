"""Where gecp keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """The folder `GECP_HOME`, by default the platform's data folder."""
    chosen = os.environ.get("GECP_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("gecp").resolve()
