"""A reviewer's answers, one key each, from a terminal or from a pipe."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator

import click

from hardwon.plugin import decode

_WORDS = ("approve", "reject", "edit", "skip", "quit")


def answers() -> Iterator[str] | None:
    """The keys as they come, or None if there is nobody to ask."""
    if sys.stdin is None:
        return None
    if sys.stdin.isatty():
        return _pressed() if sys.stdout.isatty() else None
    piped = _piped()
    first = next(piped, None)
    return itertools.chain([first], piped) if first else None


def _pressed() -> Iterator[str]:
    try:
        while key := click.getchar():
            yield key.lower()
    except EOFError:
        return


def _piped() -> Iterator[str]:
    """Keys or whole words, on lines of their own or not. Lines are read only as they are needed."""
    for line in sys.stdin.buffer:
        for word in decode(line, "stdin").lower().replace(",", " ").split():
            if word in _WORDS:
                yield word[0]
            elif re.fullmatch(r"[aresq\d]+", word):
                yield from word
            else:
                yield word
