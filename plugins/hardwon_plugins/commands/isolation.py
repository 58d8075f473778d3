"""Stop plugins from writing to a command's stdout or delaying its exit."""

import atexit
import contextlib
import io
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, TextIO, cast

_EXIT_WAIT_SECONDS = 0.2


class _MainThreadStdout:
    """Standard output for the main thread. Plugins run in other threads, and get stderr."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        main = threading.current_thread() is threading.main_thread()
        return getattr(self._stream if main else sys.stderr, name)


def run_isolated(command: Callable[[], object]) -> None:
    """Run the command so that only its own result reaches stdout."""
    output, code = _claim_stdout(), 1

    def exit_if_threads_remain() -> None:
        # Tearing Python down under a thread that is in native code can abort the process.
        if threading.active_count() > 1:
            os._exit(code)

    atexit.register(exit_if_threads_remain)  # Registered first, it runs after plugins' handlers.
    try:
        command()
    except SystemExit as end:  # Click always raises this.
        code = int(end.code or 0)
        raise
    finally:
        with contextlib.suppress(OSError):
            output.flush()
        sys.stdout = sys.stderr  # Plugins may still print at exit.
        if threading.active_count() > 1:
            # Python would wait for a plugin's thread pool, however long that hangs.
            last_resort = threading.Timer(_EXIT_WAIT_SECONDS, exit_if_threads_remain)
            last_resort.daemon = True
            last_resort.start()


def _claim_stdout() -> TextIO:
    """Move stdout to a descriptor of its own, since C code and child processes write to 1."""
    # A stream that the caller has closed is None.
    output, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    with contextlib.suppress(OSError):
        if not output.isatty():
            errors, descriptor = sys.stderr.fileno(), os.dup(output.fileno())
            os.dup2(errors, output.fileno())
            output = os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", newline="\n")
    sys.stdout = cast(TextIO, _MainThreadStdout(output))
    return output
