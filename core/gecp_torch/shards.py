"""Streams a large corpus from disk in random shards, each of which is aligned when it is needed."""

import json
import math
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from gecp.corpora.corpus import Corpus, Example
from gecp.plugin import FitJob
from gecp.system.atomic import atomic_write, remove_partial_files
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp_torch.task import Item, Task


class Shards:
    """A corpus of up to `shard_pairs` is one shard, which stays in memory."""

    def __init__(self, job: FitJob) -> None:
        self._job, self._file = job, job.scratch / "pairs" / "all.jsonl"
        self._aligned: set[int] = set()
        limit = job.options.shard_pairs or math.inf
        self._size = job.ranks.lead(lambda: self._spool(limit)) if limit < math.inf else 0
        self.count = max(math.ceil(self._size / limit), 1)
        if self.count > 1:
            job.ranks.await_folder(self._file.parent)
            log.info(f"{job.name}: streaming {self._size:,} pairs in {self.count:,} shards.")

    def job(self, number: int) -> FitJob:
        """Return the job as it would be if this shard were its whole corpus."""
        job = self._job
        if self.count == 1:
            return job

        def read() -> Iterator[Example]:
            rng = np.random.default_rng(derive_seed(job.seed, "shards"))
            is_own = rng.integers(self.count, size=self._size, dtype=np.uint32) == number
            with self._file.open("rb") as lines:
                for line in compress(lines, is_own.tobytes()):
                    name, source, references, tokenized = json.loads(line)
                    yield Example(name, source, tuple(references), tokenized)

        corpus = Corpus(job.train.name, read, job.train.licence)
        return replace(job, name=f"{job.name}, shard {number + 1}", train=corpus)

    def items(self, number: int, task: Task[Item]) -> Sequence[Item]:
        """Align a shard once. The leader keeps the result on disk for the later epochs."""
        ranks, file = self._job.ranks, self._file.with_name(f"{number}.pickle")
        if number == 0:
            return task.items
        if number in self._aligned:  # So no file is unpickled that this process has not written.
            items: Sequence[Item] = ranks.lead(lambda: pickle.loads(file.read_bytes()))
            return items
        assert task.prepare
        items = task.prepare(self.job(number))
        ranks.lead(lambda: file.write_bytes(pickle.dumps(items)))
        self._aligned.add(number)
        return items

    def check(self, task: Task[Any]) -> None:
        if self.count > 1 and not task.prepare:
            raise GecpError(
                f"This model's task has no `prepare`, so it cannot stream {self._size:,} pairs. "
                "To hold them all in memory, set the model's shard_pairs to 0."
            )

    def _spool(self, limit: float) -> int:
        """Copy a corpus that is over the limit to disk, and return its number of pairs."""
        if not self._file.is_file():
            examples = iter(self._job.train)
            if len(first := list(islice(examples, int(limit) + 1))) <= limit:
                return len(first)
            _write(chain(first, examples), self._file)
        with self._file.open("rb") as lines:
            return sum(1 for _ in lines)


def _write(examples: Iterable[Example], file: Path) -> None:
    file.parent.mkdir(exist_ok=True)
    remove_partial_files(file)
    with atomic_write(file) as draft, draft.open("w", encoding="ascii") as out:
        for e in examples:
            out.write(json.dumps([e.id, e.source, e.references, e.tokenized]) + "\n")
