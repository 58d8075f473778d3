"""A log's lines as the tools printed them, without what CI services and terminals add."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon.plugin import printable, shorten

MAX_WIDTH = 2000

# Buildkite's and Jenkins's notes, then colours whose escape character was spelled out or lost.
_MARKUP = re.compile(
    r"\x1b_[^\x07\x1b]{0,200}\x07|\x1b\[8mha:[^\x1b]{0,4000}\x1b\[0m|\x1b\([AB0]"
    r"|(?:\^\[|␛|\\(?:u001[bB]|x1b|033|e))\[[\d;]{0,20}[mK]"
    r"|(?<!\x1b)\[\d{1,2}(?:;\d{1,3}){0,4}m(?!\w*\])"
)
_PREFIX = re.compile(
    r"""(?: (?: (?P<job>[^\t]{1,200}+)\t(?P<step>[^\t]{0,300}+)\t | \S{1,30}+\ )??   # `gh run view`
            \ufeff?\[?(?P<time>\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d)[.,\d]*+(?:Z|[+-]\d\d:?\d\d)?\]?
            (?:\ \d\d[OE][ +]|\ |$)                                                  # GitLab
          | \[\d\d:\d\d:\d\d\](?:[ iWEF]?:\t*(?:\ \[Step\ \d+/\d+\])?)?\ ?            # TeamCity
          | \d\d:\d\d:\d\d\ {1,2}
        )?
        (?:\#\d{1,4}\ \d+\.\d+\ | [\w@/-]{1,60}:(?:build|test|lint|typecheck):\ )?  # Docker, Turbo
    """,
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(r"[\s$+]*+(?:export|declare -x|setx?|\$env:) ?\w++ ?=")


class Line(NamedTuple):
    """`job` and `step` are the columns that `gh run view --log` adds."""

    text: str
    time: str = ""
    job: str = ""
    step: str = ""


def read(raw_lines: Iterable[str]) -> Iterator[Line]:
    """The lines, less those that set variables or hold a private key: no lesson needs them."""
    key_lines = 0
    for raw in raw_lines:
        line = _parsed(shorten(raw, MAX_WIDTH))
        if "PRIVATE KEY" in line.text and "-----" in line.text:
            key_lines = 0 if "-----END" in line.text else 200
        elif key_lines and re.fullmatch(r"\s*+(?:[\w+/=]*+|[\w-]++: \S++)", line.text):
            key_lines -= 1
        elif not ("=" in line.text and _ASSIGNMENT.match(line.text)):
            key_lines = 0
            yield line


def _parsed(raw: str) -> Line:
    if "[" in raw or "\x1b" in raw:
        raw = _MARKUP.sub("", raw)
    raw = raw if raw.isprintable() else printable(raw)
    prefix = _PREFIX.match(raw)
    if not (prefix and prefix.end()):
        return Line(raw.rstrip())
    job, step, time = prefix.groups("")
    return Line(raw[prefix.end() :].rstrip(), time, job, step)
