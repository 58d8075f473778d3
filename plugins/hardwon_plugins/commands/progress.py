"""A progress bar on stderr, for long work in a terminal."""

from __future__ import annotations

import sys
from typing import Any

_WORTH_A_BAR = 200


class Progress:
    """Called with a label, the number done and the total."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._task: Any = None
        self._terminal = sys.stderr.isatty()

    def __call__(self, label: str, done: int, total: int) -> None:
        if not self._terminal or (self._bar is None and total < _WORTH_A_BAR):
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
