"""Finish indexing in a background process, when the hook had no time for it."""

import contextlib
import subprocess
import sys
from pathlib import Path
from typing import Any

import hardwon

# Any limit also keeps git from fetching, which nothing that a hook starts may do.
_MAX_SECONDS = 3600


def start(root: Path) -> None:
    """Start the process. It holds none of the hook's pipes, so the host does not wait for it."""
    # -P keeps the working directory, which is a checkout, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(root)]
    no_pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    detached = getattr(subprocess, "DETACHED_PROCESS", 0)
    subprocess.Popen(command, start_new_session=True, creationflags=detached, **no_pipes)


def finish(root: str) -> None:
    """Bring the index up to date, unless another process is already doing so."""
    import filelock

    with hardwon.open(root, timeout=_MAX_SECONDS) as memory:
        lock = filelock.FileLock(memory.workspace.cache / "indexing.lock", blocking=False)
        with contextlib.suppress(filelock.Timeout), lock:
            # Unlike a recall, a session turn also notes for all sessions which records changed.
            memory.session("indexing", instructions=False).tail()


if __name__ == "__main__":
    finish(sys.argv[1])
