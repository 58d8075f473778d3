"""Starting work that outlives the command or hook that asked for it."""

import subprocess
import sys
import threading
from pathlib import Path


def start_in_background(module: str, *arguments: str, cwd: Path) -> None:
    """Start `python -m module`. It holds none of our pipes, so no caller waits for it."""
    process = subprocess.Popen(
        # -P keeps the working directory, which is a checkout, off the import path.
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.
