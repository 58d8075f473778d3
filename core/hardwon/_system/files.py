"""Reading files within a limit, and writing them whole or not at all."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from pathlib import Path

from hardwon._base.errors import InputError, StoreError
from hardwon._base.text import decode

MEGABYTE = 1024 * 1024

# File times advance in ticks, so two saves within one tick can leave the same stamp.
_TICK = 0.016


def file_version(status: os.stat_result) -> str:
    """A stamp that changes when the file does, for a provider's `scan`."""
    # A hash of numbers is the same in every process, and far cheaper than spelling them out.
    return hex(hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size)))


def read_bytes(path: Path, *, name: str | None = None, limit: int = MEGABYTE) -> bytes:
    """The content of a regular file, or an InputError that calls it `name`."""
    name = name or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{name}: this is not a regular file; name a file")
        if status.st_size > limit:
            raise InputError(f"{name}: larger than the limit of {limit / MEGABYTE:g} MB; split it")
        # Once the tick is over, any save after this read changes `file_version`.
        if 0 <= (age := time.time() - status.st_mtime) < _TICK:
            time.sleep(_TICK - age)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}; check the path and its permissions") from error


def read_text(path: Path, *, name: str | None = None, limit: int = MEGABYTE) -> str:
    """The text of a file in any encoding that editors save, with `\\n` line ends."""
    return decode(read_bytes(path, name=name, limit=limit), name or str(path))


def write_atomic(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step, so that no reader and no crash sees half of it.

    A file that can be rebuilt, such as a cache, need not be `durable` through a power cut.
    """
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise StoreError(
            f"{path}: cannot write ({error.strerror}); the file is unchanged. "
            "Check the free space and the folder's permissions"
        ) from error
