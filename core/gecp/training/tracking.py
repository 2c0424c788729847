"""Sends a run's curves to TensorBoard, MLflow or Weights & Biases, through Accelerate."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from gecp.checkpoints.store import Json
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.options import flatten_settings

PROJECT = "gecp"
"""The name of the experiment in MLflow, and of the project in Weights & Biases."""


class Trackers:
    """A tracker that fails is dropped with a warning, since the training matters more."""

    def __init__(self) -> None:
        self._working: list[Any] = []

    @contextmanager
    def opened(self, names: Sequence[str], run: str, settings: Json) -> Iterator[None]:
        """Start the trackers. A resumed run continues its earlier curves."""
        status, started = "FAILED", []
        try:
            for name in dict.fromkeys(names):
                started.append(_start(name, run, settings))
            self._working = list(started)
            yield
            status = "FINISHED"
        finally:
            for tracker in started:
                with suppress(Exception):
                    if tracker.name == "mlflow":  # Accelerate would call every run finished.
                        import_module("mlflow").end_run(status)
                    tracker.finish()

    def log(self, step: int, values: Mapping[str, float]) -> None:
        for tracker in list(self._working):
            try:
                tracker.log(dict(values), step=step)
            except Exception as error:  # Each library has errors of its own.
                log.warning(f"The run goes on without {tracker.name}, which failed: {error}")
                self._working.remove(tracker)


def check_trackers(names: Sequence[str]) -> None:
    for name in names:
        if not find_spec(name):
            raise GecpError(f"--track {name} needs that package. Run: pip install {name}")


def _start(name: str, run: str, settings: Json) -> Any:
    from accelerate import PartialState, tracking

    PartialState()  # Accelerate's trackers refuse to log without it.
    tracker: Any
    title, id_file = settings.get("name", run), home_folder() / "runs" / run / "mlflow-run"
    try:
        if name == "tensorboard":
            tracker = tracking.TensorBoardTracker(run, home_folder() / "tensorboard")
            log.info(f"To see the curves, run: tensorboard --logdir {tracker.logging_dir_param}")
        elif name == "wandb":
            tracker = tracking.WandBTracker(PROJECT, id=run, name=title, resume="allow")
        else:
            earlier = id_file.read_text("utf-8") if id_file.is_file() else None
            tracker = tracking.MLflowTracker(PROJECT, run_id=earlier, run_name=title)
        tracker.start()
        if name == "mlflow":
            id_file.write_text(tracker.tracker.info.run_id, "utf-8")
        if name != "tensorboard":  # TensorBoard would list the settings as a further run.
            tracker.store_init_configuration(flatten_settings(settings))
    except Exception as error:
        raise GecpError(
            f"{name} cannot be started ({error}). Check its set-up, and then: gecp resume {run}"
        ) from error
    return tracker
