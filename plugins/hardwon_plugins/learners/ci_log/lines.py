"""Read a log's lines, and strip the prefixes and escape codes of CI services and terminals."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon.plugin import printable, shorten

_MAX_WIDTH = 2000
_MAX_SECRETS = 20

# The annotations of Jenkins and Buildkite, then ordinary ANSI escape sequences.
_ESCAPES = re.compile(
    r"\x1b(?:\[8mha:[^\x1b]*+|_[^\x07\x1b]{0,200}+\x07|\([AB0]|\[[0-?]{0,32}+[@-~])"
)
# Colour codes whose escape character was written out as text (as `gh` does) or was lost.
_COLOUR = re.compile(r"\[[\d;]{0,20}+[mK]")
_LITERAL_COLOUR = re.compile(
    r"(?:\^\[|␛|\\(?:u001[bB]|x1b|033|e))\[[\d;]{0,20}+[mK]|\[\d\d?(?:;\d{1,3}){0,4}m(?!\w*\])"
)
# The border of a box around an error, and a log viewer's highlight marks.
_DECORATION = re.compile(r"(?:^|(?<=Z ))[│┃] ?|‹([^‹›]*+)›")
_PREFIX = re.compile(
    r"""(?: (?: (?P<job>[^\t]{1,200}+)\t(?P<step>[^\t]{0,300}+)\t | \S{1,30}+\ )??   # `gh run view`
            \ufeff?\[?(?P<time>\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d)[.,\d]*+(?:Z|[+-]\d\d:?\d\d)?\]?
            (?:\ \d\d[OE][ +]|\ |$)                                                  # GitLab
          | \[\d\d:\d\d:\d\d\](?:[ iWEF]?:\t*(?:\ \[Step\ \d+/\d+\])?)?\ ?            # TeamCity
          | \d\d:\d\d:\d\d\ {1,2}
        )?
        (?:\d{4}/\d\d/\d\d\ \d\d:\d\d:\d\d(?:\.\d++)?(?:\ |$))?                  # Go's logger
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
    """One line of a log. `job` and `step` are the columns that `gh run view --log` adds."""

    text: str
    time: str = ""
    job: str = ""
    step: str = ""


def read(raw_lines: Iterable[str]) -> Iterator[Line]:
    """Yield the cleaned lines, without private keys and exported variables.

    Redaction finds a secret by its format or its variable name. It would miss an exported token
    that is a plain word and appears again in an error, so such values are masked here.
    """
    secrets: list[str] = []
    for line in _drop_private_keys(map(_parse_line, raw_lines)):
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


def _drop_private_keys(lines: Iterable[Line]) -> Iterator[Line]:
    """Drop private keys, since redaction would miss one in an excerpt that starts inside it."""
    in_key = False
    for line in lines:
        if "PRIVATE KEY" in line.text and "-----" in line.text:
            in_key = "-----END" not in line.text
        elif not (in_key and re.fullmatch(r"\s*+(?:[\w+/=]*+|[\w-]++: \S++)", line.text)):
            in_key = False
            yield line


def _parse_line(raw: str) -> Line:
    raw = _ESCAPES.sub("", shorten(raw, _MAX_WIDTH))
    if _COLOUR.search(raw):
        raw = _LITERAL_COLOUR.sub("", raw)
    if not raw.isascii():
        raw = _DECORATION.sub(r"\1", raw)
    raw = raw if raw.isprintable() else printable(raw)
    prefix = _PREFIX.match(raw)
    if not (prefix and prefix.end()):
        return Line(raw.rstrip())
    job, step, time = prefix.groups("")
    return Line(raw[prefix.end() :].rstrip(), time and time.replace(" ", "T") + "Z", job, step)
