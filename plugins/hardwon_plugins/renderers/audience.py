"""The way out for results: who will read them, and so what they must not hold."""

import contextlib
import copy
import dataclasses
import os
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from hardwon import HardwonError, Recall, Record
from hardwon.kernel import Kernel, Value, Withheld, ignore_warning, replace
from hardwon.plugin import Checked, Item, Report, count

T = TypeVar("T")

_PRIVATE_TIERS = ("private", "personal")
_PRIVATE_IDS = """SELECT id FROM records JOIN packed USING (row)
    WHERE NOT shadowed AND json_extract(record, '$.tier') IN (?, ?)"""
_LEADING_ID = re.compile(r"id: +(\S+)$|(\S+?)(?:: |  )")


class Outsiders:
    """Readers other than this user. They see no private or personal record, and no home path.

    Attributes:
        private: The ids of the records that they must not see.
        left_out: Those that were taken out of a result so far.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.private: set[str] = set()
        self.left_out: set[str] = set()
        self._blocked = False
        with contextlib.suppress(HardwonError):  # Then no result can hold a record either.
            rows = kernel.read(
                lambda index: index.db.execute(_PRIVATE_IDS, _PRIVATE_TIERS).fetchall(),
                ignore_warning,
            )
            self.private = {id for (id,) in rows}
        workspace = kernel.workspace
        self._folders = [f"{workspace.display(f)}/" for f in (workspace.private, workspace.home)]
        # An id that is a plain word may well stand in other people's text.
        ids = sorted((id for id in self.private if "-" in id), key=len, reverse=True)
        self._ids = _whole_words(*ids)
        home = os.path.expanduser("~").rstrip("/\\")
        # A home such as /app names nobody, and may also be a route or a file pattern.
        home = home if len(re.findall(r"[/\\]", home)) > 1 else ""
        self._home = _whole_words(home, home.replace("\\", "/"))

    def shown(self, value: T) -> T:
        """Return a result of any shape, without its parts that are about private records."""
        shown: T = self._without(value)
        return shown

    def checked(self, whole: Checked) -> Checked:
        """Return what they see of a check. It fails if the whole does."""

        class Shown(Checked):
            def fails(self, *, strict: bool = False) -> bool:
                return whole.fails(strict=strict)

        shown = self.shown(whole)
        self._blocked = whole.fails() and not shown.fails()
        return Shown(**vars(replace(shown, warnings=whole.warnings)))

    def recalled(self, whole: Recall, limit: int | None) -> Recall:
        """Return what they see of a recall that was made with room for the private records."""
        shown = self.shown(whole)
        omitted = shown.omitted + len(shown.hits) - len(shown.hits[:limit])
        return replace(shown, hits=shown.hits[:limit], omitted=omitted)

    @property
    def notice(self) -> str:
        number = count(len(self.left_out), "private record")
        blocks = " A private guard blocks this change." if self._blocked else ""
        return f"Left out: {number}, which `--private` adds.{blocks}" if self.left_out else ""

    def _without(self, value: Any) -> Any:
        if isinstance(value, str):
            text = self._home.sub("~", self._ids.sub("a private record", value))
            return Withheld(text, value.cause) if isinstance(value, Withheld) else text
        if hasattr(value, "_make"):
            return value._make(map(self._without, value))
        if isinstance(value, list | tuple):
            return type(value)(self._without(each) for each in value if not self._is_private(each))
        if isinstance(value, Mapping) and not isinstance(value, dict):
            value = dict(value)
        if not (isinstance(value, dict | Value) or dataclasses.is_dataclass(value)):
            return value
        shown: Any = copy.copy(value)
        if isinstance(value, dict):
            shown.clear()
            for key, part in value.items():
                if not (isinstance(part, Mapping | Record) and self._is_private(part, key)):
                    shown[key] = self._without(part)
        for name, part in getattr(value, "__dict__", {}).items():
            vars(shown)[name] = self._without(part)
        return shown

    def _is_private(self, value: Any, key: object = None) -> bool:
        """Return whether a record, hit, finding, item or message is about a private record."""
        if isinstance(value, str | Item):
            texts = [value] if isinstance(value, str) else [*value[:2], *value.lines]
            if any(text.startswith(tuple(self._folders)) for text in texts):
                return True
            named = {id for text in texts for id in self._ids.findall(text)}
            named |= {m[1] or m[2] for text in texts if (m := _LEADING_ID.match(text))}
        else:
            fields = value._asdict() if hasattr(value, "_asdict") else value
            fields = fields if isinstance(fields, Mapping) else getattr(value, "__dict__", {})
            if fields.get("record"):
                return self._is_private(fields["record"])
            if fields.get("tier") in _PRIVATE_TIERS:
                self.left_out.add(fields.get("id", ""))
                return True
            ids = (key, fields.get("id"), fields.get("record_id"), *(fields.get("ids") or ()))
            named = {id for id in ids if isinstance(id, str)}
        self.left_out |= named & self.private
        return bool(named & self.private)


def _whole_words(*words: str) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, filter(None, words))) or "(?!)"
    return re.compile(rf"(?<![\w.-])(?:{choices})(?![\w-])")


def render_for(
    kernel: Kernel, result: Recall | Report, format: str, readers: Outsiders | None, terminal: bool
) -> str:
    """Render a result for other people or, without `readers`, marked as this user's own."""
    notice = "Your own copy: it may hold private records, so do not share it."
    if readers:
        result = readers.shown(result)
        notice = readers.notice
    result = replace(result, notice=notice)
    output = kernel.registry.render(result, format, terminal=terminal)
    return f"{output}\n{notice}\n" if notice and format == "markdown" else output
