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

# Its official builds report to their maker unless this is set before the import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Array = NDArray[Any]

MASKED = np.float32(-1e9)
"""The attention bias of a position that must not be seen."""


class Session:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._alone = _open(file, cores())
        except Exception as error:  # its errors have no common base
            raise GecpError(
                f"{file} cannot be loaded ({str(error).splitlines()[0]}). Delete its folder if it "
                "is in the cache, or else export it again."
            ) from error
        self._shared, self._opening = None, threading.Lock()
        self._inputs = [each.name for each in self._alone.get_inputs()]
        self._outputs = [each.name.replace("next_", "past_") for each in self._alone.get_outputs()]
        self.past = [name for name in self._inputs if name.startswith("past_")]
        """The inputs that are a cache. Each has an output that is its next value."""

    def __call__(self, **feeds: Array) -> dict[str, Array]:
        """The outputs by name. Feeds that the graph has no use for are ignored."""
        session = self._for_workers() if is_worker() else self._alone
        values = session.run(None, {name: feeds[name] for name in self._inputs})
        return dict(zip(self._outputs, values, strict=True))

    def _for_workers(self) -> Any:
        """Each worker is a thread at work already, so their session gets fewer of its own."""
        with self._opening:
            if self._shared is None:
                self._shared = self._alone  # gives the same results, if the cache has been cleared
                with suppress(Exception):
                    self._shared = _open(self._file, cores() - workers() + 1)
        return self._shared


def _open(file: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # hardly two batches have one shape
    options.log_severity_level = 4
    # Graphs take turns, and one's idle threads would take the cores from the next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])


def cores() -> int:
    """How many this process may use. ONNX Runtime would count all of the machine's."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers() -> int:
    """How many batches to work on at once. More would wait for each other in Python."""
    return min(cores(), 4)


def graph_batching(tokens: int) -> Batching:
    return Batching(tokens, workers(), halving=True)


def pack_rows(rows: Sequence[Sequence[int]]) -> dict[str, Array]:
    """The feeds of a batch. Only attention sees it as a rectangle, through `spread`."""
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
    """Where some positions of each row lie in the packed batch."""
    starts = np.cumsum([0, *map(len, rows[:-1])])
    flat = np.fromiter(chain.from_iterable(chosen), np.int64)
    flat += np.repeat(starts, [len(own) for own in chosen])
    return flat
