"""The `redact` patterns of a repository's config: validated, and run under a time limit.

Plugins call `redact` with nothing but a text, so the patterns in use are a context variable.
"""

import math
import re
import time
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache

from hardwon._base.errors import InputError
from hardwon._base.hashes import short_hash

_KIND = "configured pattern"
_MAX_LENGTH = 1000
_MAX_REPEATS = 10_000
_SPARE_SECONDS = 0.5
_SECONDS_PER_TEXT = 0.001
_SECONDS_PER_CHARACTER = 2e-6

_in_use: ContextVar[tuple[str, Sequence[str]]] = ContextVar("redact", default=("", ()))


class _TimedPattern:
    """A pattern whose spare time is shared by all texts, so that many slow ones cannot add up."""

    def __init__(self, pattern: str) -> None:
        import regex

        self._compiled = regex.compile(pattern, regex.MULTILINE)
        self._group: str | int = "secret" if "secret" in self._compiled.groupindex else 0
        self._spare = _SPARE_SECONDS

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the span of each match, or of its group `secret`. Raise TimeoutError if slow."""
        allowed = self._spare + _SECONDS_PER_TEXT + _SECONDS_PER_CHARACTER * len(text)
        start = time.thread_time()
        try:
            return [m.span(self._group) for m in self._compiled.finditer(text, timeout=allowed)]
        finally:
            self._spare = min(max(allowed - (time.thread_time() - start), 0), _SPARE_SECONDS)


_compile = lru_cache(maxsize=1024)(_TimedPattern)


def check_patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Return `patterns`, or raise ValueError with the reason why one cannot be used."""
    for number, pattern in enumerate(patterns, 1):
        if problem := _problem(pattern):
            raise ValueError(f"has a pattern (number {number}) that {problem}")
    return patterns


def _problem(pattern: str) -> str:
    import regex

    # Compiling has no time limit, and writes out each counted repeat.
    counts = re.findall(r"(\)?)\s*\{(\d+)", pattern[:_MAX_LENGTH])
    of_groups = math.prod(max(int(number), 1) for group, number in counts if group)
    longest = max((int(number) for group, number in counts if not group), default=1)
    if len(pattern) > _MAX_LENGTH or of_groups * max(longest, 1) > _MAX_REPEATS:
        return "is too long, or repeats too many times"
    try:
        return "matches empty text" if _compile(pattern).spans("") else ""
    except (regex.error, ValueError, RecursionError, TimeoutError, MemoryError) as error:
        return f"is not a usable regular expression ({error})"


def use_patterns(source: str, patterns: Sequence[str]) -> None:
    """Make `redact` apply the patterns of the config file `source`, in the current context."""
    _in_use.set((source, patterns))


def index_name(name: str) -> str:
    """Return `name`, made distinct for the patterns in use: an index holds redacted text."""
    _, patterns = _in_use.get()
    return f"{name}-{short_hash(list(patterns), 8)}" if patterns else name


def find_configured(text: str, marker: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the kind of each match, except those inside a `marker`."""
    source, patterns = _in_use.get()
    for number, pattern in enumerate(patterns, 1):
        try:
            spans = _compile(pattern).spans(text)
        except (TimeoutError, MemoryError):
            raise InputError(
                f"{source}: redact pattern {number} takes too long, so the text was not used; "
                "simplify the pattern, for example by removing nested repeats"
            ) from None
        for start, end in spans:
            inside = text.find(marker, max(end - len(marker), 0), start + len(marker)) >= 0
            if end > start and not inside:
                yield start, end, _KIND
