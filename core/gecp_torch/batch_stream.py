"""The endless sequence of a stage's batches, which every rank follows in step."""

from collections.abc import Iterator
from itertools import count
from typing import Generic, NamedTuple

from gecp.plugin import FitJob
from gecp.system.seeds import derive_seed
from gecp_torch.batching import shuffled_batches
from gecp_torch.shards import Shards
from gecp_torch.task import Item, Task


class Position(NamedTuple):
    visit: int = 0
    """The number of shards that have been finished. With one shard, it counts epochs."""
    batch: int = 0


class BatchStream(Generic[Item]):
    def __init__(self, task: Task[Item], job: FitJob, shards: Shards, tokens: int) -> None:
        self._task, self._job, self._shards, self.tokens = task, job, shards, tokens
        self.position = Position()
        """Where the next batch is. To resume, set it before the first batch is taken."""
        self._batches = self._generate()

    def take(self, number: int) -> list[list[Item]]:
        return [next(self._batches) for _ in range(number)]

    def _generate(self) -> Iterator[list[Item]]:
        first, skipped = self.position
        for visit in count(first):
            items = self._shards.items(visit % self._shards.count, self._task)
            seed = derive_seed(self._job.seed, "epoch", visit)
            batches = shuffled_batches([*map(self._task.length, items)], self.tokens, seed)
            for number in range(skipped, len(batches)):
                self.position = Position(visit, number + 1)
                yield [items[index] for index in batches[number]]
            skipped = max(skipped - len(batches), 0)
