"""Reading JSON that other tools wrote, where any part may be missing or of another type."""

from __future__ import annotations

from typing import Any

Object = dict[str, Any]


def at(value: object, path: str) -> Any:
    """What a dotted path such as `tool.driver.name` leads to, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *paths: str) -> str:
    """The first text that one of the paths leads to."""
    found = (at(value, path) for path in paths)
    return next((each.strip() for each in found if isinstance(each, str) and each.strip()), "")


def number_at(value: object, *paths: str) -> int | None:
    """The first whole number, zero or more, that one of the paths leads to."""
    found = (str(at(value, path)) for path in paths)
    return next((int(each) for each in found if each.isdecimal() and len(each) < 19), None)


def list_at(value: object, path: str) -> list[Any]:
    """The list at a path. GraphQL keeps its lists under `nodes`."""
    found = at(value, path)
    found = found.get("nodes") if isinstance(found, dict) else found
    return found if isinstance(found, list) else []


def objects_at(value: object, path: str) -> list[Object]:
    return [each for each in list_at(value, path) if isinstance(each, dict)]
