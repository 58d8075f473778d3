"""A log's lines as the tools printed them, without what CI services and terminals add."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon.plugin import printable, shorten

_MAX_WIDTH = 2000
_MAX_SECRETS = 20

# The notes of Jenkins and Buildkite, then the usual sequences.
_ESCAPES = re.compile(
    r"\x1b(?:\[8mha:[^\x1b]*+|_[^\x07\x1b]{0,200}+\x07|\([AB0]|\[[0-?]{0,32}+[@-~])"
)
# Colours whose escape character was spelled out, as `gh` does, or was lost on the way.
_COLOUR = re.compile(r"\[[\d;]{0,20}+[mK]")
_SPELLED = re.compile(
    r"(?:\^\[|␛|\\(?:u001[bB]|x1b|033|e))\[[\d;]{0,20}+[mK]|\[\d\d?(?:;\d{1,3}){0,4}m(?!\w*\])"
)
# The side of a box around an error, and the marks with which a log viewer highlights one.
_DECORATION = re.compile(r"(?:^|(?<=Z ))[│┃] ?|‹([^‹›]*+)›")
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
_ASSIGNMENT = re.compile(
    r"(?:##\[group\]Run |[\s$+]*+)(?:export |declare -x |set |\$?env:)"
    r"(?P<name>\w++) ?= ?[\"']?(?P<value>[^\s\"';]*+)"
)
_SECRET_NAME = re.compile(r"(?i)token|secret|passw|credential|_key$")


class Line(NamedTuple):
    """`job` and `step` are the columns that `gh run view --log` adds."""

    text: str
    time: str = ""
    job: str = ""
    step: str = ""


def read(raw_lines: Iterable[str]) -> Iterator[Line]:
    """The lines, less private keys and exported variables: no lesson needs them.

    Redaction knows a secret by its shape or by its name. A plain word that was exported as a
    token has neither when an error repeats it, so it is masked here.
    """
    secrets: list[str] = []
    for line in _without_keys(map(_parsed, raw_lines)):
        if "=" in line.text and (assignment := _ASSIGNMENT.match(line.text)):
            name, value = assignment.groups()
            if _SECRET_NAME.search(name) and len(value) >= 8 and len(secrets) < _MAX_SECRETS:
                secrets.append(value)
            if line.text.startswith("##"):  # It also starts a step.
                yield line._replace(text="##[group]Run")
            continue
        for secret in secrets:
            if secret in line.text:
                line = line._replace(text=line.text.replace(secret, "[REDACTED]"))
        yield line


def _without_keys(lines: Iterable[Line]) -> Iterator[Line]:
    """An excerpt could start in the middle of a key, where redaction would not know it."""
    within = False
    for line in lines:
        if "PRIVATE KEY" in line.text and "-----" in line.text:
            within = "-----END" not in line.text
        elif not (within and re.fullmatch(r"\s*+(?:[\w+/=]*+|[\w-]++: \S++)", line.text)):
            within = False
            yield line


def _parsed(raw: str) -> Line:
    raw = _ESCAPES.sub("", shorten(raw, _MAX_WIDTH))
    if _COLOUR.search(raw):
        raw = _SPELLED.sub("", raw)
    if not raw.isascii():
        raw = _DECORATION.sub(r"\1", raw)
    raw = raw if raw.isprintable() else printable(raw)
    prefix = _PREFIX.match(raw)
    if not (prefix and prefix.end()):
        return Line(raw.rstrip())
    job, step, time = prefix.groups("")
    return Line(raw[prefix.end() :].rstrip(), time, job, step)
