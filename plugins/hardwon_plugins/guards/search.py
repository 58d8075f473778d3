"""Searching code for a guard's regular expression, past comments and strings."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from hardwon import InputError
from hardwon.plugin import FileChange
from hardwon_plugins.guards.model import Guard, compile_pattern
from hardwon_plugins.guards.pairing import Source, Span

# A pattern with one of these can match a line alone, and yet not match it among other lines.
_DEPENDS_ON_NEIGHBOURS = ("(?!", "(?<!", r"\A", r"\Z", r"\z")
_STARTS_A_COMMENT = r"(?:\(\?i\))?\^?(?:\\s\*)?(?:\\?#|//|/\\\*|<!--)"
_QUOTED_AS_PROSE = r"(?s)[\u2018\u201c].*[\u2019\u201d]|`(?:\w|\\b)[^`]*`"
_MAX_CUTS = 10


def validate_pattern(guard: Guard, key: str) -> None:
    """Raise InputError for a pattern that would match everything, or that was pasted in quotes."""
    if compile_pattern(pattern := guard.options[key]).search("", timeout=1):
        raise InputError(f"its pattern under `{key}` matches an empty line; narrow it")
    if re.fullmatch(_QUOTED_AS_PROSE, pattern):
        raise InputError(
            f"its pattern under `{key}` includes the quotes {pattern[0]}…{pattern[-1]}; "
            "take them off or, if the code has them, put a backslash before the first"
        )


def spans_lines(pattern: str) -> bool:
    return "(?s" in pattern or r"\n" in re.sub(r"\\\\|\[\^[^]]*\]", "", pattern)


def search(
    guard: Guard, key: str, source: Source, *, by_line: bool, in_strings: bool = False
) -> Iterator[Span]:
    """Yield the matches of the pattern under `key` that lie in code.

    Comments and strings count with `strings: true`, and where the pattern can mean nothing else:
    it spells their opening, or it matches a URL.
    """
    pattern, everywhere = guard.options[key], guard.options.get("strings")
    raw = everywhere or re.match(_STARTS_A_COMMENT, pattern)
    lines = source.lines if raw else [line.rstrip() for line in source.code.split("\n")]
    for number, column, text in _matches(guard, key, lines, by_line=by_line):
        start = source.starts[number - 1] + column
        if everywhere or (in_strings and not raw) or _is_meant(pattern, source, start, text):
            yield start, start + len(text.partition("\n")[0])


def _is_meant(pattern: str, source: Source, start: int, text: str) -> bool:
    number = source.line_at(start)
    column, kinds = start - source.starts[number - 1], source.kinds(number)
    marks = [kind for kind, char in zip(kinds[column:], text, strict=False) if not char.isspace()]
    if "c" in marks or not marks:
        return True
    opens = kinds[column - 1 : column] != marks[0]
    if marks[0] == "#":
        return opens
    return bool(re.search(r":\\?/\\?/", pattern)) or (opens and text[0] in set(pattern) & {*"'\"`"})


def _matches(
    guard: Guard, key: str, lines: Sequence[str], *, by_line: bool
) -> Iterator[tuple[int, int, str]]:
    """Yield the line, the column and the text of each match. A match starts at a character."""
    if not lines:
        return
    text = "\n".join(lines)
    at_once = not (by_line and any(mark in guard.options[key] for mark in _DEPENDS_ON_NEIGHBOURS))
    spans = guard.find(key, text) if at_once else [(0, len(text))]
    starts = [0, *accumulate(len(line) + 1 for line in lines)] if spans else []
    if by_line:
        touched = {n for a, b in spans for n in range(bisect(starts, a) - 1, bisect(starts, b))}
        found = ((starts[n], guard.find(key, lines[n])) for n in sorted(touched))
        spans = [(start + a, start + b) for start, each in found for a, b in each]
    for start, end in spans:
        matched = text[start:end].lstrip() or text[start:end]
        number = bisect(starts, end - len(matched))
        yield number, end - len(matched) - starts[number - 1], matched


def may_gain_line(guard: Guard, key: str, file: FileChange) -> bool:
    """Return whether a pattern that is matched line by line could have a new match."""
    if _any_line_matches(guard, key, file.gained):
        return True
    # An unchanged line can lose its excuse, or come out of a comment or a string.
    exposes = bool(file.before) and ("unless" in guard.options or _moves_quotes(file))
    return exposes and _any_line_matches(guard, key, file.after.split("\n"))


def _any_line_matches(guard: Guard, key: str, lines: list[str]) -> bool:
    if "$" in (pattern := guard.options[key]) or "(?!" in pattern:
        # The pattern may match only without the line's comment, and nothing is parsed yet.
        cuts = ((line, [*re.finditer(r"#|//|/\*|--|$", line)][-_MAX_CUTS:]) for line in lines)
        lines = [*lines, *(line[: cut.start()].rstrip() for line, each in cuts for cut in each)]
    return any(_matches(guard, key, [*dict.fromkeys(lines)], by_line=True))


@lru_cache(maxsize=128)
def _moves_quotes(file: FileChange) -> bool:
    return any(_open_quotes(removed) != _open_quotes(added) for removed, added in file.hunks)


def _open_quotes(lines: Sequence[tuple[int, str]]) -> list[int]:
    text = "\n".join(line for _, line in lines)
    pairs = (text.count(a) - text.count(b) for a, b in (("/*", "*/"), ("<!--", "-->")))
    return [*pairs, *(text.count(quote) % 2 for quote in ('"""', "'''", "`"))]
