"""Annotations: the lines that a job prints for GitHub to show beside the changed code."""

from collections.abc import Iterator

from hardwon.plugin import escape_ci_commands, one_line, printable, shorten
from hardwon_plugins.renderers import findings, wording
from hardwon_plugins.renderers.findings import Findings

_MAX_MESSAGE = 2000
_MAX_TITLE = 200
# GitHub shows ten of each level for a step.
_MAX_FINDINGS = 30
_IN_MESSAGE = {ord(char): f"%{ord(char):02X}" for char in "%\r\n"}
_IN_PROPERTY = {ord(char): f"%{ord(char):02X}" for char in "%\r\n:,"}


def annotations(data: Findings) -> Iterator[str]:
    """Yield an annotation for each finding and reminder, then one for each lesson."""
    for found in (*data.checked.findings[:_MAX_FINDINGS], *data.reminded_places):
        level = findings.level(found).replace("note", "notice")
        text = findings.explanation(found, data.branch)
        yield annotation(level, text, f"hardwon: {found.kind}", found.path, found.line)
    for hit in data.lessons.hits:
        title = f"hardwon: {hit.record.title}"
        text = wording.detail(hit.record) or hit.record.title
        yield annotation("notice", text, title, *hit.place or ())


def annotation(
    level: str, text: str, title: str = "hardwon", path: str | None = None, line: int | None = None
) -> str:
    """Return one line for the runner. No text in it can start another line or property."""
    properties = {"title": shorten(one_line(title), _MAX_TITLE), "file": path, "line": line}
    given = ",".join(
        f"{name}={printable(str(value)).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
        if value
    )
    message = escape_ci_commands(printable(shorten(text, _MAX_MESSAGE)))
    return f"::{level} {given}::{message.translate(_IN_MESSAGE)}"
