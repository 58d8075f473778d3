"""One step of a job: what it ran, and the signs of trouble in what it printed."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from hardwon_plugins.learners.ci_log.patterns import TOOLS, Tool
from hardwon_plugins.learners.ci_log.runners import Excerpt, TestRun

_MAX_DIAGNOSTICS = 50


class Diagnostic(NamedTuple):
    """An error at a place in a file, as a compiler or a linter reports it."""

    file: str
    line: int | None
    message: str


@dataclass(eq=False)
class Step:
    """Only bounded parts of the output are kept, so a log of any size fits in memory.

    Attributes:
        failed: Whether the CI service said that it failed.
        gave_up: Whether a tool said so, which a script is free to ignore.
        verdict: The service's reason, where it gave one, such as a timeout.
        self_contained: Whether the service marks where the step ends, and says there if it failed.
        crash: The last exception, with its stack trace.
        errors: The last run of lines that say "error", with what is indented below them.
    """

    job: str = ""
    name: str = ""
    command: str = ""
    time: str = ""
    self_contained: bool = False
    failed: bool = False
    gave_up: bool = False
    exit_code: str = ""
    verdict: str = ""
    traced: str = ""
    tests: TestRun = field(default_factory=TestRun)
    diagnostics: dict[Diagnostic, None] = field(default_factory=dict)
    crash: Excerpt | None = None
    errors: list[str] = field(default_factory=list)
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=40))

    _heading: str = ""
    _file: str = ""
    _crash_goes_on: bool = False
    _in_traceback: bool = False
    _since_error: int = 1000

    @property
    def active(self) -> bool:
        return bool(self.tail or self.command or self.traced)

    @property
    def troubled(self) -> bool:
        """Whether the output holds anything that could be the cause of a failure."""
        return bool(self.tests or self.diagnostics or self.crash or self.errors or self.gave_up)

    def trace(self, command: str) -> None:
        """Note a command that the step's script ran. What follows a failure only tidies up."""
        if not (self.tests or self.diagnostics or self.crash or self.gave_up):
            self.traced = command

    def feed(self, line: str) -> None:
        # GitHub marks the errors of failed actions, and the lines that its problem matchers know.
        marked = line.startswith("##[error]")
        line = line.removeprefix("##[error]")
        if not self.tests.feed(line, self.tail):
            self._other_output(line, marked)
        if marked:  # Of a script, the service states the exit code as well.
            self.gave_up, self.failed = True, self.failed or not self.command
        if line or (self.tail and self.tail[-1]):
            self.tail.append(line)

    def _other_output(self, line: str, marked: bool) -> None:
        kind, parts = TOOLS.match(line.lstrip())
        heading, self._heading = self._heading, ""
        self._since_error += 1
        if self._continues_crash(line, kind):
            return
        if kind in (Tool.DIAGNOSTIC, Tool.ROW) or (kind is Tool.ARROW and heading):
            self._diagnose(parts, heading)
        elif kind is Tool.FILE:
            self._file = parts["file"]
        elif kind is Tool.HEADING:
            self._heading = parts["error"]
        elif kind in (Tool.TRACEBACK, Tool.EXCEPTION):
            self._crashed(line, kind)
        elif kind is Tool.FAILED:
            self.gave_up, self._since_error = True, 1000
        elif kind is Tool.PASSED:
            self._passed()
        elif kind is Tool.ERROR or (marked and kind is None):
            self._error(line)
        elif self._since_error < 6 and line[:1].isspace() and len(self.errors) < 12:
            self.errors.append(line)

    def _continues_crash(self, line: str, kind: Tool | None) -> bool:
        if not (self.crash and self._crash_goes_on):
            return False
        indented = line[:1].isspace()
        ends_traceback = self._in_traceback and not indented and not line.startswith("File ")
        part_of_trace = re.match(r"Caused by: |goroutine |[\w./*-]++\(.*\)$|$", line)
        of_message = self._since_error == 1
        if indented or self._in_traceback or (kind is None and (part_of_trace or of_message)):
            self.crash.add(line)
        else:
            self._crash_goes_on = False
        self._in_traceback = self._in_traceback and not ends_traceback
        return self._crash_goes_on

    def _crashed(self, line: str, kind: Tool) -> None:
        if not (self.tail and self.tail[-1].startswith("Exception ignored")):
            self.crash = Excerpt(line.lstrip())
            self._crash_goes_on, self._in_traceback = True, kind is Tool.TRACEBACK
            self._since_error = 0

    def _diagnose(self, parts: dict[str, str], heading: str) -> None:
        file = parts.get("file") or self._file
        named = re.search(r"\.[A-Za-z]\w*$|[Mm]akefile$|Dockerfile$", file)
        if named and len(self.diagnostics) < _MAX_DIAGNOSTICS:
            line = int(parts["line"]) if parts.get("line") else None
            self.diagnostics[Diagnostic(file, line, parts.get("error") or heading)] = None

    def _error(self, line: str) -> None:
        self._heading = line.strip()
        # A step that went on for long has got over what came before.
        if self._since_error > 30 and not self.gave_up:
            self.errors.clear()
            self.crash = self.crash if self._since_error < 300 else None
        if len(self.errors) < 12:
            self.errors.append(line.strip())
        self._since_error = 0

    def _passed(self) -> None:
        """A tool that ends well has got over whatever it logged on the way."""
        if not self.gave_up:
            self.crash = None
            self.errors.clear()
            self.diagnostics.clear()
