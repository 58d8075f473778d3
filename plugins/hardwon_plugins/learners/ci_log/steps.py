"""One step of a CI job: its command, and the errors found in its output."""

import re
from collections import deque
from dataclasses import dataclass, field

from hardwon_plugins.learners.ci_log.patterns import TOOLS, Tool
from hardwon_plugins.learners.ci_log.runners import Excerpt, TestRun
from hardwon_plugins.learners.tool_output.repo_view import Location

_MAX_DIAGNOSTICS = 50
_BACKTRACE_FRAME = re.compile(r"\s++\d++: ++0x[\da-f]++ ")


@dataclass(eq=False)
class Step:
    """A step of a job. It keeps only bounded parts of the output, so any log fits in memory.

    Attributes:
        failed: Whether the CI service said that it failed.
        tool_failed: Whether a tool reported failure, which the script may have ignored.
        reason: The service's reason for the failure, such as a timeout.
        delimited: Whether the service marks the step's end, and reports any failure there.
        diagnostics: The errors of compilers and linters, each with its place.
        crash: The last exception, with its stack trace.
        errors: The last group of error lines, with the indented lines below them.
    """

    job: str = ""
    name: str = ""
    command: str = ""
    time: str = ""
    delimited: bool = False
    failed: bool = False
    tool_failed: bool = False
    exit_code: str = ""
    reason: str = ""
    traced: str = ""
    tests: TestRun = field(default_factory=TestRun)
    diagnostics: dict[tuple[Location, str], None] = field(default_factory=dict)
    crash: Excerpt | None = None
    errors: list[str] = field(default_factory=list)
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=40))

    _heading: str = ""
    _file: str = ""
    _in_crash: bool = False
    _in_traceback: bool = False
    _since_error: int = 1000

    @property
    def active(self) -> bool:
        return bool(self.tail or self.command or self.traced)

    @property
    def has_errors(self) -> bool:
        """Whether the output has anything that could explain a failure."""
        return bool(self.tests or self.diagnostics or self.crash or self.errors or self.tool_failed)

    def trace(self, command: str) -> None:
        """Record a command that the script ran. Commands after a failure are only cleanup."""
        if not (self.tests or self.diagnostics or self.crash or self.tool_failed):
            self.traced = command

    def feed(self, line: str) -> None:
        # GitHub marks the errors of failed actions, and lines that its problem matchers find.
        marked = line.startswith("##[error]")
        line = line.removeprefix("##[error]")
        if not self.tests.feed(line, self.tail):
            self._read_tool_line(line, marked)
        if marked:  # For a script, only the exit code that follows marks the step as failed.
            self.tool_failed, self.failed = True, self.failed or not self.command
        if line or (self.tail and self.tail[-1]):
            self.tail.append(line)

    def _read_tool_line(self, line: str, marked: bool) -> None:
        if self._since_error < 6 and not self._in_crash and _BACKTRACE_FRAME.match(line):
            self._since_error = 0  # The list of causes may go on below the frames.
            return
        kind, parts = TOOLS.match(line.lstrip())
        heading, self._heading = self._heading, ""
        self._since_error += 1
        if self._continues_crash(line, kind):
            return
        if kind in (Tool.DIAGNOSTIC, Tool.ROW) or (kind is Tool.ARROW and heading):
            self._add_diagnostic(parts, heading)
        elif kind is Tool.FILE:
            self._file = parts["file"]
        elif kind is Tool.HEADING:
            self._heading = parts["error"]
        elif kind in (Tool.TRACEBACK, Tool.EXCEPTION):
            self._start_crash(line, kind)
        elif kind is Tool.FAILED:
            self.tool_failed, self._since_error = True, 1000
        elif kind is Tool.PASSED:
            self._clear_errors()
        elif kind is Tool.ERROR or (marked and kind is None):
            self._add_error(line)
        elif self._since_error < 6 and line[:1].isspace() and len(self.errors) < 12:
            self.errors.append(line)

    def _continues_crash(self, line: str, kind: Tool | None) -> bool:
        if not (self.crash and self._in_crash):
            return False
        indented = line[:1].isspace()
        ends_traceback = self._in_traceback and not indented and not line.startswith("File ")
        part_of_trace = re.match(r"Caused by: |goroutine |[\w./*-]++\(.*\)$|$", line)
        in_message = self._since_error == 1
        if indented or self._in_traceback or (kind is None and (part_of_trace or in_message)):
            self.crash.add(line)
        else:
            self._in_crash = False
        self._in_traceback = self._in_traceback and not ends_traceback
        return self._in_crash

    def _start_crash(self, line: str, kind: Tool) -> None:
        if not (self.tail and self.tail[-1].startswith("Exception ignored")):
            self.crash = Excerpt(line.lstrip())
            self._in_crash, self._in_traceback = True, kind is Tool.TRACEBACK
            self._since_error = 0

    def _add_diagnostic(self, parts: dict[str, str], heading: str) -> None:
        file = parts.get("file") or self._file
        is_file_name = re.search(r"\.[A-Za-z]\w*$|[Mm]akefile$|Dockerfile$", file)
        if is_file_name and len(self.diagnostics) < _MAX_DIAGNOSTICS:
            line = int(parts["line"]) if parts.get("line") else None
            self.diagnostics[Location(file, line), parts.get("error") or heading] = None

    def _add_error(self, line: str) -> None:
        self._heading = line.strip()
        # If much output followed the earlier errors, the step recovered from them.
        if self._since_error > 30 and not self.tool_failed:
            self.errors.clear()
            self.crash = self.crash if self._since_error < 300 else None
        if len(self.errors) < 12:
            self.errors.append(line.strip())
        self._since_error = 0

    def _clear_errors(self) -> None:
        """Forget the errors that a tool logged before it reported success."""
        if not self.tool_failed:
            self.crash = None
            self.errors.clear()
            self.diagnostics.clear()
