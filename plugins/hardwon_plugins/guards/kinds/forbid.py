"""`forbid`: a regular expression that added code must not match."""

from collections.abc import Iterator

from hardwon.plugin import FileChange, shorten
from hardwon_plugins.guards.code_kind import CodeKind
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.pairing import Source, Span
from hardwon_plugins.guards.search import may_gain_line, search, spans_lines, validate_pattern


class Forbid(CodeKind):
    name = needs_match_of = "forbid"
    keys = {"forbid": str, "strings": bool, "instead": str}
    miss_hint = "Comments and strings count only with `strings: true`"
    by_line = True
    in_strings = False

    @classmethod
    def validate(cls, guard: Guard) -> None:
        validate_pattern(guard, cls.name)

    @classmethod
    def find(cls, guard: Guard, source: Source) -> Iterator[Span]:
        by_line = not spans_lines(guard.value)
        return search(guard, cls.name, source, by_line=by_line, in_strings=cls.in_strings)

    @classmethod
    def may_gain(cls, guard: Guard, file: FileChange) -> bool:
        return spans_lines(guard.value) or may_gain_line(guard, cls.name, file)

    @classmethod
    def describe(cls, guard: Guard) -> str:
        return f"this line matches the forbidden pattern `{shorten(guard.value, 120)}`"
