"""A progress bar on stderr, for long work in a terminal."""

import sys
import time
from typing import Any

# Work gets a bar when there is much of it, or once it has taken a while.
_MIN_ITEMS = 200
_MIN_SECONDS = 1


class Progress:
    """A progress callback. Call it with a label, the number done and the total."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._task: Any = None
        self._started = time.monotonic()
        self._terminal = sys.stderr.isatty()

    def __call__(self, label: str, done: int, total: int) -> None:
        if done <= 1:
            self._started = time.monotonic()
        brief = total < _MIN_ITEMS and time.monotonic() - self._started < _MIN_SECONDS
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

    def stop(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
