"""Coordinates the processes of one distributed run."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from gecp.system.errors import GecpError

Value = TypeVar("Value")

SHARING_SECONDS = 90  # how long a network file system may take to show a new folder


class Ranks:
    """The process group of a run. This base class is a group of one process.

    Every rank runs the same trainer. Rank 0 is the leader: it alone writes files and records, reads
    the clock and logs. A transport plugin overrides `gather` and `share`, and all ranks must then
    make the same calls in the same order.

    Example:
        >>> ranks = Ranks()
        >>> ranks.gather(3), ranks.lead(lambda: "saved")
        ([3], 'saved')
    """

    rank = 0
    """The index of this process, from 0."""
    size = 1
    """The number of processes."""

    @property
    def leads(self) -> bool:
        """Whether this process is rank 0."""
        return self.rank == 0

    def gather(self, value: Value) -> list[Value]:
        """Collect one value from every rank, as an all-gather does.

        Args:
            value: This rank's value.

        Returns:
            The values in order of rank.
        """
        return [value]

    def share(self, value: Value) -> Value:
        """Broadcast the leader's value to every rank.

        Args:
            value: The value to send. It is ignored on the other ranks.

        Returns:
            The leader's value.
        """
        return value

    def lead(self, work: Callable[[], Value]) -> Value:
        """Run a function on the leader only, and broadcast its result.

        Args:
            work: The function to run.

        Returns:
            The function's result, on every rank.

        Raises:
            GecpError: The function raised it. It is raised on every rank.
        """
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
        """Wait until this machine sees a folder that the leader has created.

        Args:
            folder: A folder on the shared file system.

        Raises:
            GecpError: The folder does not appear within 90 seconds.
        """
        deadline = time.monotonic() + SHARING_SECONDS
        while not (self.leads or folder.is_dir()):
            if time.monotonic() > deadline:
                raise GecpError(
                    f"Rank {self.rank} cannot see {folder}, which rank 0 has made. "
                    "Set GECP_HOME to a folder that all machines share."
                )
            time.sleep(0.2)
