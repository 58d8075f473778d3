"""What the guards remember of an agent's session: one small file a fact, so hooks need no lock."""

import contextlib
import json
import os
import time
import zlib
from pathlib import Path
from typing import Any

_KEPT_SECONDS = 14 * 86400


class Markers:
    """A disposable map on disk. Keys are hashed, so no command line is stored."""

    def __init__(self, cache: Path, session: str) -> None:
        self._folder = cache / "guard-sessions" / _name(session)

    def first_time(self, *key: object) -> bool:
        """Return whether this key is new, and note it. If it cannot be noted, it is not new."""
        return self._write("x", key, True)

    def is_new(self, *key: object) -> bool:
        """Like `first_time`, but a key that cannot be noted stays new, so nothing goes unsaid."""
        return self.first_time(*key) or not self.get(*key)

    def put(self, *key: object, value: object) -> None:
        self._write("w", key, value)

    def get(self, *key: object) -> Any:
        with contextlib.suppress(OSError, ValueError):
            return json.loads((self._folder / _name(key)).read_bytes())
        return None

    def delete(self, *key: object) -> None:
        with contextlib.suppress(OSError):
            (self._folder / _name(key)).unlink()

    def prune(self) -> None:
        """Delete the markers of sessions that ended long ago."""
        with contextlib.suppress(OSError), os.scandir(self._folder.parent) as sessions:
            for each in sessions:
                if each.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    import shutil

                    shutil.rmtree(each.path, ignore_errors=True)

    def _write(self, mode: str, key: object, value: object) -> bool:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / _name(key)).open(mode, encoding="utf-8") as file:
                json.dump(value, file)
        except OSError:
            return False
        return True


def _name(key: object) -> str:
    data = json.dumps(key, sort_keys=True).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
