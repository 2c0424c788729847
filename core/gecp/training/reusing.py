"""Names a run by its settings and data, so that a command that plans several runs can resume."""

import json
from collections.abc import Mapping
from typing import Any

from gecp.checkpoints.store import run_id_of_name
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.options import flatten_settings
from gecp.training.api import train
from gecp.training.execution import Run
from gecp.training.settings import merge_settings
from gecp.training.setup import resolve_settings


def train_once(prefix: str, settings: Mapping[str, Any]) -> Run:
    """Train the run with these settings, or resume it, or return it if it has finished.

    Args:
        prefix: The first word of the run's name. A hash of its settings and data follows.
        settings: The settings of `gecp train`, with dotted keys. They must name the `method`.

    Returns:
        The finished run.

    Example:
        ```python
        run = train_once("sweep", {"lang": "en", "method": "supervised", "train": "train.m2"})
        ```
    """
    # Other methods' settings are dropped, since they would give the same run another name.
    unused = catalog().specs("trainer").keys() - {settings["method"]} | {"name"}
    settings = {k: v for k, v in settings.items() if k.partition(".")[0] not in unused}
    log.disabled, was_disabled = True, log.disabled  # The run itself logs these notices.
    try:
        setup = resolve_settings(merge_settings(None, {}, settings))
    finally:
        log.disabled = was_disabled
    given = {k: v for k, v in flatten_settings(setup.to_json()).items() if k in settings}
    identity = json.dumps([given, setup.data.fingerprints], sort_keys=True)
    return train(name=f"{prefix} {run_id_of_name(identity)}", settings=settings)
