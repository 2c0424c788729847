"""Notices, warnings and progress. They go to standard error, through the `gecp` logger."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 30  # the time between progress lines when standard error is not a terminal

# Control characters other than tab and line feed, and the bidirectional overrides.
CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

log = logging.getLogger("gecp")
"""The `gecp` logger. It prints notices and warnings to standard error, with control characters
escaped.
"""


def escape_controls(text: str) -> str:
    """Escape each character that a terminal would interpret, as in `\\x1b`."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


class _Stderr(logging.Handler):
    """Looks the stream up for each line, because a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + escape_controls(record.getMessage()), file=sys.stderr, flush=True)


log.addHandler(_Stderr())
log.setLevel(logging.INFO)
log.propagate = False


def format_duration(seconds: float) -> str:
    """Format a duration as `m:ss` or `h:mm:ss`.

    Args:
        seconds: The duration. A negative value counts as zero.

    Returns:
        The formatted duration.

    Example:
        >>> format_duration(75), format_duration(3700)
        ('1:15', '1:01:40')
    """
    minutes, rest = divmod(round(max(seconds, 0)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, str], None]]:
    """Show a job's progress. Call the yielded function with the fraction done and a remark."""
    started = printed = time.monotonic()
    first: float | None = None  # a resumed job does not start from zero

    def time_left(done: float) -> str:
        nonlocal first, started
        if first is None:
            first, started = done, time.monotonic()
        if done <= first:
            return ""
        return f"{format_duration((time.monotonic() - started) * (1 - done) / (done - first))} left"

    def print_line(done: float, remark: str) -> None:
        nonlocal printed
        left = time_left(done)
        if time.monotonic() - printed >= QUIET_SECONDS:
            printed = time.monotonic()
            log.info(f"{title}: {done:.0%}  {remark}  {left}")

    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield print_line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as bar:
        task = bar.add_task(escape_controls(title), total=1, remark="")
        yield lambda done, remark: bar.update(
            task, completed=done, remark=f"{remark}  {time_left(done)}"
        )
