"""Reading a reviewer's one-key answers from a terminal or a pipe."""

import itertools
import re
import sys
from collections.abc import Iterator

import click

from hardwon.plugin import decode

_WORDS = ("approve", "reject", "edit", "skip", "quit", "undo")


def read_answers() -> Iterator[str] | None:
    """Return an iterator over the answers, or None if there is no terminal and no piped input."""
    if sys.stdin is None:
        return None
    if sys.stdin.isatty():
        return _terminal_keys() if sys.stdout.isatty() else None
    piped = _piped_keys()
    first = next(piped, None)
    return itertools.chain([first], piped) if first else None


def _terminal_keys() -> Iterator[str]:
    try:
        while key := click.getchar():
            yield key.lower()
    except EOFError:
        return


def _piped_keys() -> Iterator[str]:
    """Yield a key for each piped key or word, reading lines only as they are needed."""
    for line in sys.stdin.buffer:
        for word in decode(line, "stdin").lower().replace(",", " ").split():
            if word in _WORDS:
                yield word[0]
            elif re.fullmatch(r"[acresq\d]+", word):
                yield from word
            else:
                yield word
