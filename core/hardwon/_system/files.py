"""Reading files with a size limit, writing them atomically, and caching values in them."""

import contextlib
import errno
import json
import os
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from hardwon._base.errors import InputError, StoreError
from hardwon._base.text import decode
from hardwon._version import __version__

MEGABYTE = 1024 * 1024
# Stands in for the user's folders if there is no home. Nothing can be read or written below it.
NO_HOME = Path(os.path.abspath(os.devnull), "no-home")

_RETRY_PAUSES = (0.01, 0.03, 0.1, 0.3)

# File times advance in ticks, so two saves within one tick can have the same time.
_MTIME_TICK = 0.016


def file_version(status: os.stat_result) -> str:
    """Return a version string that changes when the file does, for a provider's `scan`."""
    # A hash of numbers is the same in every process, and far cheaper than formatting them.
    return hex(hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size)))


def path_version(path: str | Path) -> str:
    """Return the version of a file or folder, or "" if it is missing or out of reach."""
    try:
        return file_version(os.stat(path))
    except (OSError, ValueError):
        return ""


@contextlib.contextmanager
def scan_folder(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """List a folder by descriptor if possible, so that `stat` need not walk the whole path."""
    with contextlib.ExitStack() as stack:
        place: str | int = folder
        if os.scandir in os.supports_fd:
            place = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, place)
        yield stack.enter_context(os.scandir(place))


def read_bytes(path: Path, *, name: str | None = None, limit: int = MEGABYTE) -> bytes:
    """Read a regular file of at most `limit` bytes. Raise InputError about `name` otherwise."""
    name = name or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{name}: this is not a regular file; name a file")
        if status.st_size > limit:
            raise InputError(f"{name}: larger than the limit of {limit / MEGABYTE:g} MB; split it")
        # Once the tick is over, any save after this read changes `file_version`.
        if 0 <= (age := time.time() - status.st_mtime) < _MTIME_TICK:
            time.sleep(_MTIME_TICK - age)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}; check the path and its permissions") from error


def read_text(path: Path, *, name: str | None = None, limit: int = MEGABYTE) -> str:
    """Read a text file in any common encoding, and normalize line ends to `\\n`."""
    return decode(read_bytes(path, name=name, limit=limit), name or str(path))


def write_atomic(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace `path` atomically, so that neither a reader nor a crash finds a partial file.

    A file that can be rebuilt, such as a cache, need not be `durable` through a power cut.
    """
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(path.stat().st_mode))
        retry_while_held(lambda: temporary.replace(path))
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise write_error(path, error, "the file is unchanged") from error


def write_error(path: Path, error: OSError, outcome: str) -> StoreError:
    """Return the error for a failed write, with its cause and the remedy."""
    if path.is_relative_to(NO_HOME):
        return StoreError(f"this user has no home folder, so {outcome}; set HOME or HARDWON_HOME")
    held = ", and that no other program has it open" if isinstance(error, PermissionError) else ""
    return StoreError(
        f"{path}: cannot write ({error.strerror}); {outcome}. "
        f"Check the free space and the folder's permissions{held}"
    )


def retry_while_held(change: Callable[[], object]) -> None:
    """Rename or delete a file. Windows refuses while a scanner or an editor has it open."""
    for pause in _RETRY_PAUSES:
        try:
            change()
            return
        except (OSError, StoreError) as error:
            cause = error if isinstance(error, OSError) else error.__cause__
            if getattr(cause, "errno", 0) != errno.EBUSY and not isinstance(cause, PermissionError):
                raise
        time.sleep(pause)
    change()


def cached(
    path: Path | None,
    key: str,
    compute: Callable[[], Any],
    usable: Callable[[Any], bool] = lambda _value: True,
) -> Any:
    """Return the value cached at `path` if it has this `key` and is `usable`, or else a new one."""
    if path is None:
        return compute()
    key = f"{__version__}:{key}"
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        kept = json.loads(path.read_bytes())
        if kept["key"] == key and usable(kept["value"]):
            return kept["value"]
    value = compute()
    with contextlib.suppress(StoreError):
        write_atomic(path, json.dumps({"key": key, "value": value}), durable=False)
    return value
