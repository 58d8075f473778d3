"""Finish indexing in a background process, when the hook had no time for it."""

import contextlib

import filelock

import hardwon

# Any limit also keeps git from fetching, which nothing that a hook starts may do.
_MAX_SECONDS = 3600


def finish(root: str) -> None:
    """Bring the index up to date, unless another process is already doing so."""
    with hardwon.open(root, timeout=_MAX_SECONDS) as memory:
        lock = filelock.FileLock(memory.workspace.cache / "indexing.lock", blocking=False)
        with contextlib.suppress(filelock.Timeout), lock:
            # Unlike a recall, a session turn also notes for all sessions which records changed.
            memory.session("indexing", instructions=False).tail()


if __name__ == "__main__":
    finish(".")
