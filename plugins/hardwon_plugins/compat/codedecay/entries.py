"""The objects in CodeDecay's JSON, read leniently and without their secrets."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from hardwon import InputError, Record
from hardwon.plugin import Warn, parse_record, printable, redact, shorten

T = TypeVar("T")

_SHOWN = 10


@dataclass
class Reading:
    """One pass over a file, in which a bad entry hides no other.

    Attributes:
        warn: Told of a field that was left unset.
        skipped: What is wrong with each entry that was left out.
        redacted: The kinds of secret that were removed.
    """

    name: str
    warn: Warn
    skipped: list[str] = field(default_factory=list)
    redacted: set[str] = field(default_factory=set)

    def parse(self, text: str) -> Entry:
        """The object that is the whole file."""
        try:
            return Entry(json.loads(text), self)
        except json.JSONDecodeError as error:
            where = f"{self.name}:{error.lineno}"
            if re.search(r"^<{7} ", text, re.MULTILINE):
                raise InputError(
                    f"{where}: holds git conflict markers; resolve the merge"
                ) from None
            cause = f"{where}: the JSON is truncated or malformed ({error.msg})"
        except (ValueError, RecursionError):
            cause = f"{self.name}: the JSON is nested too deeply, or holds an endless number"
        raise InputError(f"{cause}; mend it, or write it again with CodeDecay")

    def tell_redactions(self) -> None:
        if self.redacted:
            self.warn(f"{self.name}: redacted {', '.join(sorted(self.redacted))}")

    def problems(self) -> list[str]:
        """Why entries were skipped: the first few, and how many more."""
        more = len(self.skipped) - _SHOWN
        return self.skipped[:_SHOWN] + [f"{self.name}: {more:,} more entries are bad"] * (more > 0)


class Entry:
    """A JSON object. Keys match in any letter case, and null is the same as absent."""

    def __init__(self, value: object, reading: Reading, place: str = "") -> None:
        self.reading = reading
        self._place = place
        self.name = f"{reading.name}: {place}" if place else reading.name
        if not isinstance(value, dict):
            raise InputError(f"{self.name}: this is not a JSON object; write it as {{…}}")
        self._value = value

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return {key.strip().lower(): value for key, value in self._value.items()}

    def raw(self, key: str) -> Any:
        """A value as it stands, secrets and all."""
        return self._fields.get(key.lower())

    def clean(self, text: str) -> str:
        """A text without its secrets, or the colour codes that a CI tool left in it."""
        text, kinds = redact(printable(text.replace("\r\n", "\n").replace("\r", "\n")))
        self.reading.redacted.update(kinds)
        return text.strip()

    def text(self, *keys: str) -> str:
        """The first of these that holds any text."""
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
        """A list of texts. An item may be an object that has its text under one of `inner`."""
        texts = []
        for item in self._list(key):
            if isinstance(item, dict) and inner:
                texts.append(Entry(item, self.reading, self._below(key)).text(*inner))
            elif isinstance(item, list | dict):
                raise InputError(f"{self.name}: {key} is not a list of texts; mend it")
            else:
                texts.append(self.clean(str(item)))
        return texts

    def child(self, key: str) -> Entry:
        """The object under a key, or an empty one."""
        return Entry(self.raw(key) or {}, self.reading, self._below(key))

    def each(self, key: str, read: Callable[[Entry], T]) -> Iterator[T]:
        """What `read` makes of each object in a list. One that it refuses is skipped."""
        for index, item in enumerate(self._list(key)):
            try:
                yield read(Entry(item, self.reading, f"{self._below(key)}[{index}]"))
            except InputError as error:
                self.reading.skipped.append(str(error))

    def record(self, **fields: Any) -> Record:
        """A valid record of fields that were read from this entry."""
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

    def _below(self, key: str) -> str:
        return f"{self._place}.{key}" if self._place else key
