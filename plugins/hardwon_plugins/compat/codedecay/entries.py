"""Recognise CodeDecay's JSON, and read its objects leniently and with secrets redacted."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from hardwon import InputError, Record
from hardwon.plugin import Signal, Warn, parse_record, printable, redact, shorten
from hardwon_plugins.learners.json_lines import first_problems

T = TypeVar("T")


class Reading:
    """The state of reading one file: which entries were skipped, and which secrets redacted."""

    def __init__(self, name: str, warn: Warn) -> None:
        self.name = name
        self.warn = warn
        self.skipped: list[str] = []
        self.redacted: set[str] = set()

    def parse(self, text: str) -> Entry:
        """Return the file's top-level object. Raise InputError if the JSON is broken."""
        try:
            return Entry(json.loads(text), self)
        except json.JSONDecodeError as error:
            where = f"{self.name}:{error.lineno}"
            if re.search(r"(?m)^<{7} ", text):
                raise InputError(f"{where}: has git conflict markers; resolve the merge") from None
            cause = f"{where}: the JSON is truncated or malformed ({error.msg})"
        except (ValueError, RecursionError):
            cause = f"{self.name}: the JSON is nested too deeply, or has a number that is too long"
        raise InputError(f"{cause}; fix it, or write it again with CodeDecay")

    def tell_redactions(self) -> None:
        if self.redacted:
            self.warn(f"{self.name}: redacted {', '.join(sorted(self.redacted))}")


class Entry:
    """A JSON object. Keys match in any letter case, and null is the same as absent."""

    def __init__(self, value: object, reading: Reading, path: str = "") -> None:
        self.reading = reading
        self._path = path
        self.name = f"{reading.name}: {path}" if path else reading.name
        if not isinstance(value, dict):
            raise InputError(f"{self.name}: this is not a JSON object; write it as {{…}}")
        self._fields = _lower_keys(value)

    def raw(self, key: str) -> Any:
        """Return a value as it is in the file, not redacted."""
        return self._fields.get(key.lower())

    def clean(self, text: str) -> str:
        """Return the text with secrets redacted and terminal colour codes removed."""
        text = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
        text, kinds = redact(text, whole_queries=True)
        self.reading.redacted.update(kinds)
        return text.strip()

    def text(self, *keys: str) -> str:
        """Return the cleaned text of the first of `keys` that has any."""
        for key in keys:
            if isinstance(value := self.raw(key), list | dict):
                raise InputError(f"{self.name}: {key} is not text; put it in quotes")
            if value is not None and (text := self.clean(str(value))):
                return text
        return ""

    def required(self, *keys: str) -> str:
        if text := self.text(*keys):
            return text
        raise InputError(f"{self.name}: {keys[0]} is missing; add one")

    def texts(self, key: str, *inner: str) -> list[str]:
        """Return a list of strings. An item may be an object with its text under an `inner` key."""
        texts = []
        for item in self._list(key):
            if isinstance(item, dict) and inner:
                texts.append(Entry(item, self.reading, self._child_path(key)).text(*inner))
            elif isinstance(item, list | dict):
                raise InputError(f"{self.name}: {key} is not a list of texts; fix it")
            else:
                texts.append(self.clean(str(item)))
        return texts

    def child(self, key: str) -> Entry:
        """Return the object under a key, or an empty one."""
        return Entry(self.raw(key) or {}, self.reading, self._child_path(key))

    def each(self, key: str, read: Callable[[Entry], T]) -> Iterator[T]:
        """Yield `read(item)` for each object in a list, skipping those that raise InputError."""
        for index, item in enumerate(self._list(key)):
            try:
                yield read(Entry(item, self.reading, f"{self._child_path(key)}[{index}]"))
            except InputError as error:
                self.reading.skipped.append(str(error))

    def record(self, **fields: Any) -> Record:
        """Return a validated record. Warnings about its fields name this entry."""
        return parse_record(fields, self.name, self.reading.warn)

    def check_version(self, key: str) -> None:
        if (version := self.text(key)) not in ("", "1", "1.0"):
            raise InputError(
                f"{self.name}: {key} is {shorten(version, 20)}, and this hardwon reads "
                f"CodeDecay's {key} 1; upgrade hardwon to use it"
            )

    def _list(self, key: str) -> list[Any]:
        value = self.raw(key)
        items = value if isinstance(value, list) else [value] if value != "" else []
        return [item for item in items if item is not None]

    def _child_path(self, key: str) -> str:
        return f"{self._path}.{key}" if self._path else key


def top_level_fields(signal: Signal) -> dict[str, Any]:
    """Return the input's top-level fields. A single hardwon record counts as having none."""
    fields = _lower_keys(signal.json) if isinstance(signal.json, dict) else {}
    return {} if "body" in fields else fields


def has_list(signal: Signal, keys: Iterable[str]) -> bool:
    """Return whether the input is an object, even a truncated one, with a list under any key."""
    names = [key.lower() for key in keys]
    if signal.json is not None:
        return any(isinstance(top_level_fields(signal).get(name), list) for name in names)
    start = signal.head.lstrip()
    json_lines = re.match(r"\{[^\n]*\}[ \t]*\n\s*\{", start)
    listed = re.search(rf'(?i)"(?:{"|".join(names)})"\s*:\s*\[', start)
    return start.startswith("{") and not json_lines and bool(listed)


@contextlib.contextmanager
def open_input(signal: Signal, formats: str) -> Iterator[Entry]:
    """Yield the input's top-level object. On exit, raise InputError if any entry was skipped."""
    reading = Reading(signal.name, signal.warn)
    try:
        root = reading.parse(signal.text)
    except InputError as error:
        raise InputError(f"{error}. The formats understood include {formats}") from None
    yield root
    reading.tell_redactions()
    if reading.skipped:
        raise InputError("\n".join(first_problems(reading.skipped, signal.name)))


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}
