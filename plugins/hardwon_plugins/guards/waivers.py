"""Waivers: a comment beside the line, a trailer in a commit, or a variable at a commit."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile

from hardwon.plugin import Change, Violation, shorten
from hardwon_plugins.guards.pairing import outline_of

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
        self._ids = {id.lower() for id in ids}
        self._files = {file.path: file for file in change.files} if change else {}
        self._has_waiver = cache(lambda path: "hardwon:" in self._files[path].after.lower())
        self._general = [("HARDWON_ALLOW", id, "") for id in re.findall(r"[^\s,]+", variable)]
        self._general += _parse("trailer", _IN_TRAILER, messages)
        self._general += _parse("comment", _IN_SHELL_COMMENT, command)

    def find(self, violation: Violation) -> str | None:
        """Return how a violation is waived, with the reason given, or None if it is not."""
        for how, id, reason in self._fitting(violation):
            if not self._rivals(id, violation):
                return f"{how}: {shorten(reason, 300)}" if reason else how
        return None

    def remark(self, violation: Violation) -> str:
        """Return why a waiver that fits a violation does not count, as the end of its message."""
        if self.find(violation) or not (ids := [id for _, id, _ in self._fitting(violation)]):
            return ""
        id, rival = ids[0], self._rivals(ids[0], violation)[0]
        return f"; the waiver `{id}` is ambiguous, as it also fits {rival}, so give the whole id"

    def _fitting(self, violation: Violation) -> Iterator[Waiver]:
        name = _name(violation)
        for how, id, reason in (*self._general, *self._beside(violation)):
            # The whole id of one lesson is no prefix of another's.
            is_prefix = len(id) >= _SHORTEST_PREFIX and id.lower() not in self._ids
            fits = name.startswith(id.lower()) if is_prefix else id.lower() == name
            if fits and violation.waivable:
                yield how, id, reason

    def _rivals(self, id: str, violation: Violation) -> list[str]:
        """Return the other lessons whose ids start with this prefix."""
        others = () if id.lower() == _name(violation) else self._ids - {_name(violation)}
        return sorted(other for other in others if other.startswith(id.lower()))

    def _beside(self, violation: Violation) -> Iterator[Waiver]:
        """Yield the waivers on or above the line, and on or above the ends of its statement."""
        file = self._files.get(violation.path or "")
        if not (violation.line and file and self._has_waiver(file.path)):
            return
        source = outline_of(file.path, file.after)
        own = min(violation.line, len(source.lines))
        indent = len(source.lines[own - 1]) - len(source.lines[own - 1].lstrip())
        statement = source.statement(source.starts[own - 1] + indent)
        first, last = map(source.line_at, statement[:2])
        numbers = [own, first, last]
        for below in (own, first):
            above = range(below - 1, max(below - _MAX_LINES_ABOVE - 1, 0), -1)
            numbers += takewhile(lambda n: re.match(_ONLY_A_COMMENT, source.lines[n - 1]), above)
        for number in dict.fromkeys(numbers):
            found = re.search(_IN_COMMENT, line := source.lines[number - 1])
            if found and source.kinds(number)[found.start()] != "s":
                yield from _parse("comment", _IN_COMMENT, line)


def _name(violation: Violation) -> str:
    return (violation.record_id or violation.commit or "").lower()


def _parse(how: str, pattern: str, text: str) -> Iterator[Waiver]:
    for ids, rest in re.findall(pattern, text) if text else ():
        reason = rest.strip().removesuffix("-->").removesuffix("}").removesuffix("*/").strip(" -:")
        yield from ((how, id, reason) for id in ids.rstrip(":").split(",") if id)
