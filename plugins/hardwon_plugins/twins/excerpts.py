"""Quoting code. Secrets are removed first, and with enough lines around them to be recognized."""

import textwrap
from collections.abc import Sequence

from hardwon.kernel import printable_names
from hardwon.plugin import is_secret_file, shorten
from hardwon_plugins.guards.quoting import redacted_lines
from hardwon_plugins.twins.code import Code
from hardwon_plugins.twins.edits import Edit

_CONTEXT = 2
_MAX_FIX_LINES = 6
_MAX_WIDTH = 160


def place_excerpt(code: Code, line: int) -> str:
    if is_secret_file(code.path):
        return f"> {line} | [redacted]"
    numbers = range(max(line - _CONTEXT, 1), min(line + _CONTEXT, len(code.shown)) + 1)
    rows = zip(numbers, _dedented(_redacted(code, numbers)), strict=True)
    width = len(str(numbers[-1]))
    return "\n".join(
        f"{'>' if n == line else ' '} {n:{width}} | {text}" for n, text in rows if text or n == line
    )


def fix_excerpt(edit: Edit) -> str:
    added = [number for number in edit.new if edit.after.tokens(number)]
    parts = (
        (" ", edit.before, [] if edit.old else edit.above[:1]),
        ("-", edit.before, edit.old),
        ("+", edit.after, added),
    )
    signs, texts = list[str](), list[str]()
    for sign, code, numbers in parts:
        texts += _redacted(code, numbers[:_MAX_FIX_LINES])
        signs += sign * len(numbers[:_MAX_FIX_LINES])
    rows = [f"{sign} {text}" for sign, text in zip(signs, _dedented(texts), strict=True)]
    rows += ["  …"] if max(len(edit.old), len(added)) > _MAX_FIX_LINES else []
    return "\n".join([f"Like the fix at {printable_names(edit.path)}:{edit.new.start}.", *rows])


def _redacted(code: Code, numbers: Sequence[int]) -> list[str]:
    return [line.rstrip().expandtabs(4) for line in redacted_lines(code.shown, numbers)]


def _dedented(lines: list[str]) -> list[str]:
    lines = textwrap.dedent("\n".join(lines)).split("\n")
    return [line if len(line) <= _MAX_WIDTH else shorten(line, _MAX_WIDTH) for line in lines]
