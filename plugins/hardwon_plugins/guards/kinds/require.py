"""`require`: wherever `when` matches, this must match too, in that statement, function or file."""

import re
from collections.abc import Iterator
from functools import cache

from hardwon import InputError
from hardwon.plugin import FileChange, shorten
from hardwon_plugins.guards.code_kind import CodeKind
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.pairing import Source, Span
from hardwon_plugins.guards.search import search, validate_pattern


class Require(CodeKind):
    name = "require"
    needs_match_of = "when"
    keys = {"require": str, "when": str, "within": str, "strings": bool, "instead": str}
    miss_hint = "It is flagged where `when` matches code, and `require` does not"

    @classmethod
    def validate(cls, guard: Guard) -> None:
        if "when" not in guard.options:
            raise InputError("`require` has no `when`; add the pattern of the code that needs it")
        if _unit(guard) not in ("statement", "function", "file"):
            raise InputError(
                f'`within` is "{shorten(_unit(guard), 20)}"; use statement, function or file'
            )
        validate_pattern(guard, "require")
        validate_pattern(guard, "when")

    @classmethod
    def find(cls, guard: Guard, source: Source) -> Iterator[Span]:
        @cache
        def is_satisfied(start: int, end: int) -> bool:
            code = source.code[start:end]
            return bool(guard.find("require", code) or guard.find("require", _unwrapped(code)))

        around = {"statement": source.statement, "function": source.function}.get(_unit(guard))
        for start, end in search(guard, "when", source, by_line=False):
            extent = around(start) if around else None
            if not extent and _unit(guard) == "function" and source.is_prototype(start):
                continue
            if not is_satisfied(*extent[:2] if extent else (0, len(source.text))):
                yield start, end

    @classmethod
    def may_gain(cls, guard: Guard, file: FileChange) -> bool:
        return "$" in guard.options["when"] or bool(guard.find("when", file.after))

    @classmethod
    def describe(cls, guard: Guard) -> str:
        return f"this needs `{shorten(guard.value, 120)}` in the same {_unit(guard)}"


def _unit(guard: Guard) -> str:
    return str(guard.options.get("within", "function")).strip().lower()


def _unwrapped(code: str) -> str:
    """Put each call back on one line, so that a formatter cannot hide what is required."""
    code = "\n".join(filter(None, map(str.strip, code.split("\n"))))
    return re.sub(r"(?<=[(\[])\n|,?\n(?=[)\]])|\n(?=\.)", "", code).replace(",\n", ", ")
