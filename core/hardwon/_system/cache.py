"""Small answers kept between runs, so that a start-up need not import what computed them."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hardwon._base.errors import StoreError
from hardwon._system.files import write_atomic
from hardwon._version import __version__


def cached(path: Path, key: str, compute: Callable[[], Any]) -> Any:
    """What `compute` returns, read from `path` for as long as `key` stays the same."""
    key = f"{__version__}:{key}"
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        kept = json.loads(path.read_bytes())
        if kept["key"] == key:
            return kept["value"]
    value = compute()
    with contextlib.suppress(StoreError):
        write_atomic(path, json.dumps({"key": key, "value": value}), durable=False)
    return value
