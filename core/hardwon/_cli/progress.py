"""A progress bar on stderr, for long work in a terminal."""

import sys
import time
from typing import Any

# Work gets a bar when there is much of it, or once it has taken a while.
_MIN_ITEMS = 200
_MIN_SECONDS = 1
_SECONDS_PER_LINE = 5


class Progress:
    """A progress callback. Call it with a label, the number done and the total.

    Attributes:
        log: Whether to print a line now and then when stderr is not a terminal.
    """

    def __init__(self) -> None:
        self.log = False
        self._logged = float("-inf")
        self._bar: Any = None
        self._task: Any = None
        self._started = time.monotonic()
        self._terminal = sys.stderr.isatty()

    def __call__(self, label: str, done: int, total: int) -> None:
        if done <= 1:
            self._started = time.monotonic()
        brief = total < _MIN_ITEMS and time.monotonic() - self._started < _MIN_SECONDS
        if self.log and not (self._terminal or brief):
            self._log_line(label, done, total)
        if not self._terminal or (self._bar is None and brief):
            return
        if self._bar is None:
            import rich.console
            import rich.progress

            console = rich.console.Console(stderr=True)
            self._bar = rich.progress.Progress(console=console, transient=True)
            self._task = self._bar.add_task(label, total=total)
            self._bar.start()
        self._bar.update(self._task, description=label, completed=done, total=total)
        if done >= total:
            self.stop()

    def _log_line(self, label: str, done: int, total: int) -> None:
        if done >= total or time.monotonic() - self._logged >= _SECONDS_PER_LINE:
            self._logged = time.monotonic()
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    def stop(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
