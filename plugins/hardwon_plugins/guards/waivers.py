"""Waivers: a comment beside the line, a trailer in a commit, or a variable at a commit."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from hardwon.plugin import Change, Violation, shorten

if TYPE_CHECKING:
    from hardwon_plugins.anchors.spans import SourceLines

# How it was given, the id that it names, and the reason.
Waiver = tuple[str, str, str]

_IN_COMMENT = r"(?i)hardwon: ?allow[ \t]+(\S+)(.*)"
_IN_SHELL_COMMENT = r"""(?im)(?:^|\s)#[ \t]*hardwon: ?allow[ \t]+(\S+)([^"\n]*)$"""
_IN_TRAILER = r"(?im)^[ \t]*Hardwon-Allow:[ \t]*(\S+)(.*)"
_ONLY_A_COMMENT = r"\s*(?:#|//|/\*|\*|--|;|%|<!--|\{[/#]|\.\. )"
_SHORTEST_PREFIX = 7
_MAX_LINES_ABOVE = 5


class Waivers:
    """The waivers that come with a change or a command.

    Args:
        messages: The messages of the commits in the change.
        variable: The value of HARDWON_ALLOW.
        command: The shell line, which may end in a comment.
        ids: The ids of all the lessons with guards in force.
    """

    def __init__(
        self,
        change: Change | None = None,
        messages: str = "",
        variable: str = "",
        command: str = "",
        ids: Iterable[str] = (),
    ) -> None:
        self._ids = set(ids)
        self._files = {file.path: file for file in change.files} if change else {}
        self._sources: dict[str, SourceLines | None] = {}
        self._general = [("HARDWON_ALLOW", id, "") for id in re.findall(r"[^\s,]+", variable)]
        self._general += _parse("trailer", _IN_TRAILER, messages)
        self._general += _parse("comment", _IN_SHELL_COMMENT, command)

    def find(self, violation: Violation) -> str | None:
        """Return how a violation is waived, with the reason given, or None if it is not."""
        if violation.waivable:
            name = (violation.record_id or violation.commit or "").lower()
            for how, id, reason in (*self._general, *self._beside(violation)):
                if id.lower() == name or (
                    len(id) >= _SHORTEST_PREFIX and name.startswith(id.lower())
                ):
                    return f"{how}: {shorten(reason, 300)}" if reason else how
        return None

    def _beside(self, violation: Violation) -> Iterator[Waiver]:
        """Yield the waivers on the line, and in the comment that stands alone above it."""
        if not (violation.line and (source := self._source(violation.path or ""))):
            return
        first = min(violation.line, len(source.lines))
        for number in range(first, max(first - _MAX_LINES_ABOVE - 1, 0), -1):
            line = source.lines[number - 1]
            if number < first and not re.match(_ONLY_A_COMMENT, line):
                break
            if (found := re.search(_IN_COMMENT, line)) and source.kinds(number)[
                found.start()
            ] != "s":
                yield from _parse("comment", _IN_COMMENT, line)

    def _source(self, path: str) -> "SourceLines | None":
        if path in self._files and path not in self._sources:
            self._sources[path] = None
            if "hardwon:" in (text := self._files[path].after).lower():
                from hardwon_plugins.anchors.spans import SourceLines

                self._sources[path] = SourceLines(path, text)
        return self._sources.get(path)


def _parse(how: str, pattern: str, text: str) -> Iterator[Waiver]:
    for ids, rest in re.findall(pattern, text) if text else ():
        reason = rest.strip().removesuffix("-->").removesuffix("}").removesuffix("*/").strip(" -:")
        yield from ((how, id, reason) for id in ids.rstrip(":").split(",") if id)
