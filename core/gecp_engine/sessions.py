"""Runs graphs in ONNX Runtime, on rows that are packed end to end with no padding."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gecp.system.errors import GecpError
from gecp_engine.batching import Batching, is_worker

# ONNX Runtime's official builds send telemetry unless this is set before the import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Array = NDArray[Any]
"""A NumPy array of any type."""

MASKED = np.float32(-1e9)
"""The attention bias of a position that must not be seen."""


class Session:
    """A graph that is loaded into ONNX Runtime. Several threads may call it at once.

    Args:
        file: The `.onnx` file.

    Example:
        ```python
        outputs = Session(graphs / "encoder.onnx")(**pack_rows([[0, 713, 2], [0, 2]]))
        ```
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._single = _open(file, cores())
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise GecpError(
                f"{file} cannot be loaded ({str(error).splitlines()[0]}). Delete its folder if it "
                "is in the cache, or else export it again."
            ) from error
        self._parallel, self._lock = None, threading.Lock()
        self._inputs = [each.name for each in self._single.get_inputs()]
        self._outputs = [each.name.replace("next_", "past_") for each in self._single.get_outputs()]
        self.past = [name for name in self._inputs if name.startswith("past_")]
        """The names of the inputs that form a cache. Each has an output with its next value."""

    def __call__(self, **feeds: Array) -> dict[str, Array]:
        """Run the graph, and return its outputs by name. Feeds that it does not use are ignored."""
        session = self._for_workers() if is_worker() else self._single
        values = session.run(None, {name: feeds[name] for name in self._inputs})
        return dict(zip(self._outputs, values, strict=True))

    def takes(self, name: str) -> bool:
        """Tell whether the graph has an input of this name."""
        return name in self._inputs

    def _for_workers(self) -> Any:
        """Return a session with fewer threads, since each worker is already a busy thread."""
        with self._lock:
            if self._parallel is None:
                self._parallel = self._single  # This serves if the cache has been cleared.
                with suppress(Exception):
                    self._parallel = _open(self._file, cores() - workers() + 1)
        return self._parallel


def _open(file: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # Batches hardly ever have the same shape.
    options.log_severity_level = 4
    # Graphs take turns, and one's idle threads would take the cores from the next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])


def cores() -> int:
    """Count the cores that this process may use. ONNX Runtime would count all of the machine's."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers() -> int:
    """Choose how many batches to process at once. More than four wait for Python's lock."""
    return min(cores(), 4)


def graph_batching(tokens: int) -> Batching:
    """Choose the batching that suits graphs.

    Args:
        tokens: The most subwords in a batch.

    Returns:
        A batching by length, with as many workers as suit this machine.

    Example:
        >>> graph_batching(512).tokens
        512
    """
    return Batching(tokens, workers(), halving=True)


def pack_rows(rows: Sequence[Sequence[int]]) -> dict[str, Array]:
    """Pack rows of ids end to end. Only attention sees them as a rectangle, through `spread`.

    Args:
        rows: The subword ids of each sentence.

    Returns:
        The feeds of a graph that `bert_graph` has built.

    Example:
        >>> feeds = pack_rows([[5, 6, 7], [8, 9]])
        >>> feeds["ids"].tolist(), feeds["positions"].tolist()
        ([5, 6, 7, 8, 9], [0, 1, 2, 0, 1])
    """
    lengths = np.array([len(row) for row in rows])
    filled = np.arange(lengths.max()) < lengths[:, None]
    row, column = filled.nonzero()
    spread = np.zeros(filled.shape, np.int64)
    spread[filled] = np.arange(len(row))
    return {
        "ids": np.fromiter(chain.from_iterable(rows), np.int64),
        "positions": column,
        "row": row[:, None],
        "column": column[:, None],
        "spread": spread[:, None],
        "bias": np.where(filled, np.float32(0), MASKED)[:, None, None],
    }


def packed_positions(rows: Sequence[Sequence[int]], chosen: Sequence[Sequence[int]]) -> Array:
    """Find positions of the rows in the packed batch.

    Args:
        rows: The rows that were given to `pack_rows`.
        chosen: Some positions in each row.

    Returns:
        The index of each of those positions in the packed batch.

    Example:
        >>> packed_positions([[5, 6, 7], [8, 9]], [[0, 2], [1]]).tolist()
        [0, 2, 4]
    """
    starts = np.cumsum([0, *map(len, rows[:-1])])
    flat = np.fromiter(chain.from_iterable(chosen), np.int64)
    flat += np.repeat(starts, [len(positions) for positions in chosen])
    return flat
