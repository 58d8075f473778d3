"""An on-disk cache of findings, which stay valid until the files behind them change."""

import contextlib
import json
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hardwon import StoreError, __version__
from hardwon.plugin import path_version, write_atomic

# Many small files, so that a hook reads only what its few hits need.
_SHARDS = 128
_SHARD_SIZE = 256


class Cache:
    """A key-value store that is safe to delete. Read and write failures are ignored."""

    def __init__(self, folder: Path, root: Path) -> None:
        self._folder = folder
        self._root = str(root)
        self._shards: dict[str, dict[str, Any]] = {}
        self._unsaved: set[str] = set()

    def checksum(self, paths: Iterable[str]) -> int:
        """Return a checksum that changes when any of these files or folders changes."""
        versions = (path_version(os.path.join(self._root, path)) for path in paths)
        return zlib.crc32("\n".join(versions).encode())

    def get(self, group: str, key: str) -> Any:
        return self._shard(group).get(key)

    def put(self, group: str, key: str, value: Any) -> None:
        shard = self._shard(group)
        shard.pop(key, None)
        shard[key] = value
        if len(shard) > _SHARD_SIZE:
            del shard[next(iter(shard))]
        self._unsaved.add(_shard_name(group))

    def save(self) -> None:
        with contextlib.suppress(StoreError):
            while self._unsaved:
                name = self._unsaved.pop()
                data = json.dumps(self._shards[name]).encode()
                write_atomic(self._folder / name, _header(data) + b"\n" + data, durable=False)

    def _shard(self, group: str) -> dict[str, Any]:
        if (name := _shard_name(group)) not in self._shards:
            self._shards[name] = {}
            with contextlib.suppress(OSError):
                header, _, data = (self._folder / name).read_bytes().partition(b"\n")
                if header == _header(data):
                    self._shards[name] = json.loads(data)
        return self._shards[name]


def _shard_name(group: str) -> str:
    return f"{zlib.crc32(group.encode('utf-8', 'replace')) % _SHARDS:02x}" if group else "history"


def _header(data: bytes) -> bytes:
    return f"{__version__} {zlib.crc32(data)}".encode()
