"""Read JSON from other tools, where any part may be missing or of the wrong type."""

import json
import re
from collections.abc import Iterator
from typing import Any

Object = dict[str, Any]


def json_series(text: str) -> Iterator[Any]:
    """Yield the JSON values that follow each other. Raise ValueError at one that is malformed."""
    decoder, value_start, end = json.JSONDecoder(), re.compile(r"[^\s\ufeff]"), 0
    while start := value_start.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except RecursionError:
            raise ValueError("nested too deeply") from None
        yield value


def at(value: object, path: str) -> Any:
    """Return the value at a dotted path such as `tool.driver.name`, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *paths: str) -> str:
    """Return the first non-blank string at any of the paths, or ""."""
    found = (at(value, path) for path in paths)
    return next((each.strip() for each in found if isinstance(each, str) and each.strip()), "")


def number_at(value: object, *paths: str) -> int | None:
    """Return the first non-negative integer at any of the paths, or None."""
    found = (str(at(value, path)) for path in paths)
    return next((int(each) for each in found if each.isdecimal() and len(each) < 19), None)


def list_at(value: object, path: str) -> list[Any]:
    """Return the list at a path, or an empty one. GraphQL keeps its lists under `nodes`."""
    found = at(value, path)
    found = found.get("nodes") if isinstance(found, dict) else found
    return found if isinstance(found, list) else []


def objects_at(value: object, path: str) -> list[Object]:
    return [each for each in list_at(value, path) if isinstance(each, dict)]
