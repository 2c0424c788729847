"""The processes of one run. Each replays the same trainer, and the first one leads: it alone
writes files and records, reads the clock and speaks."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from gecp.system.errors import GecpError

Value = TypeVar("Value")

SHARING_SECONDS = 90  # that a network file system may take to show a new folder


class Ranks:
    """One process. A transport overrides `gather` and `share` for several, which must all make
    the same calls in the same order."""

    rank = 0
    size = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def gather(self, value: Value) -> list[Value]:
        """Every rank's value, by rank."""
        return [value]

    def share(self, value: Value) -> Value:
        """The leader's value."""
        return value

    def lead(self, work: Callable[[], Value]) -> Value:
        """The result of `work`, which only the leader does. Its error is everyone's."""
        if not self.leads:
            results, error = self.share((list[Value](), ""))
            if error:
                raise GecpError(error)
            return results[0]
        try:
            result = work()
        except GecpError as error:
            self.share(([], str(error)))
            raise
        self.share(([result], ""))
        return result

    def await_folder(self, folder: Path) -> None:
        """Return when this machine sees a folder that the leader has made."""
        deadline = time.monotonic() + SHARING_SECONDS
        while not (self.leads or folder.is_dir()):
            if time.monotonic() > deadline:
                raise GecpError(
                    f"Rank {self.rank} cannot see {folder}, which rank 0 has made. "
                    "Set GECP_HOME to a folder that all machines share."
                )
            time.sleep(0.2)
