"""Split a log into jobs and steps, and find the steps that failed."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from hardwon_plugins.learners.ci_log.lines import Line
from hardwon_plugins.learners.ci_log.patterns import SERVICE, Service
from hardwon_plugins.learners.ci_log.steps import Step

_MAX_STEPS = 30
_MAX_SCRIPT_LINES = 8
_SETUP = re.compile(r"(?:#|(?:echo|printf|cd|set|source|true|exit|trap|rm|cat|\[|fi|done)(?: |$))")
_ASSIGNMENT = re.compile(r"""\w+=(?:"[^"]*"|'[^']*'|\$?\(.*\)|\S*)$""")
_RUNS_HARDWON = re.compile(r"(?:^|[\s/])hardwon [a-z]")


def failed_steps(lines: Iterable[Line]) -> Iterator[Step]:
    """Yield the failed steps of each job in turn."""
    job = _Job("")
    for name, run in groupby(lines, key=lambda line: line.job):
        if name and name != job.name:
            job.next_step()
            yield from job.finish()
            job = _Job(name)
        for line in run:
            if job.feed(line):
                yield from job.finish()
                job = _Job(job.name)
    yield from job.finish()


class _Job:
    def __init__(self, name: str) -> None:
        self.name = name
        self._step = Step(name)
        self._earlier: deque[Step] = deque(maxlen=_MAX_STEPS)
        self._last_active = self._step
        self._step_column = ""
        self._script: list[str] | None = None
        self._in_settings = False
        self._muted = False  # Set during cleanup and hardwon's own output, which are ignored.
        self._command_follows = False
        self._outcome: Service | None = None

    def feed(self, line: Line) -> bool:
        """Read a line, and return whether it ends the job."""
        if line.step != self._step_column and line.step not in ("", "UNKNOWN STEP"):
            self._step_column = line.step
            self.next_step(name=line.step, delimited=True)
        self._step.time = line.time or self._step.time
        kind, parts = SERVICE.match(line.text)
        if self._command_follows:
            kind, parts, self._command_follows = Service.COMMAND, {"command": line.text}, False
        if self._script is not None and self._read_script(self._script, line.text, kind):
            return False
        # A line that starts with `+` in a test's diff is not a traced command.
        if kind is None or (kind is Service.TRACE and self._step.tests.in_failure):
            if not self._muted:
                self._step.feed(line.text)
        elif kind in (Service.STEP_FAILED, Service.JOB_FAILED):
            self._on_failure(kind, parts)
        elif kind in (Service.JOB_PASSED, Service.CANCELLED):
            self._outcome = self._outcome or kind
        elif kind in (Service.CLEANUP, Service.OWN_REPORT):
            self._muted = True
        elif kind is not Service.NOISE:
            self._on_command(kind, parts.get("name", ""), parts.get("command", ""))
        return kind is Service.JOB_PASSED

    def _on_command(self, kind: Service, name: str, command: str) -> None:
        step = self._step
        if kind is Service.SCRIPT:
            named = step.name == self._step_column and not (step.tail or step.command)
            self.next_step(name=step.name if named else "", command=command, delimited=True)
            self._script, self._in_settings = [], False
        elif kind in (Service.STEP, Service.SHELL):
            self.next_step(name=name)
            self._command_follows = kind is Service.SHELL
        elif kind is Service.COMMAND and not step.delimited:
            if not (self._muted and step.command and not _RUNS_HARDWON.search(step.command)):
                self.next_step(name=step.name, command=command)
        elif not (self._muted or _SETUP.match(command)):
            step.trace(command)

    def next_step(self, *, name: str = "", command: str = "", delimited: bool = False) -> None:
        self._end_script()
        step = self._step
        # The service reports each failed step, so only failed tests can overrule its silence.
        passed = step.delimited and not step.failed and not step.tests
        if (step.failed or step.has_errors) and not passed:
            self._earlier.append(step)
        self._last_active = step if step.active else self._last_active
        self._step = Step(self.name, name, command, step.time, delimited)
        self._muted = bool(_RUNS_HARDWON.search(command))

    def _read_script(self, script: list[str], text: str, kind: Service | None) -> bool:
        """Return whether the line is in GitHub's group of a step's script and settings."""
        if kind in (Service.NOISE, Service.STEP_FAILED, Service.SCRIPT) or len(script) > 500:
            self._end_script()
            return False
        if re.match(r"shell: |with:$|env:$", text) and not self._in_settings:
            self._in_settings = True
            self._name_by_script([line.strip() for line in script if line.strip()])
        elif not self._in_settings:
            script.append(text)
        return True

    def _end_script(self) -> None:
        # A group without settings was opened by the script itself, so it holds output.
        if self._script and not (self._in_settings or self._muted):
            for line in self._script:
                self._step.feed(line)
        self._script = None

    def _name_by_script(self, script: list[str]) -> None:
        step = self._step
        if not script and "@" in step.command:  # An action, which has no command to run again.
            step.name, step.command = step.name or step.command, ""
        elif script:
            lines = re.sub(r" ?\\\n", " ", "\n".join(script)).split("\n")
            commands = [x for x in lines if not (_SETUP.match(x) or _ASSIGNMENT.match(x))]
            # GitHub names a step after its first line, but any of its commands may have failed.
            if step.name in ("", f"Run {script[0]}"):
                step.name = commands[0] if len(commands) == 1 else ""
            uncommented = [line for line in script if not line.startswith("#")]
            step.command = "\n".join(uncommented) if len(uncommented) <= _MAX_SCRIPT_LINES else ""
            self._muted = len(commands) == 1 and bool(_RUNS_HARDWON.search(commands[0]))

    def _on_failure(self, kind: Service, parts: dict[str, str]) -> None:
        step = self._step
        if kind is Service.JOB_FAILED and not step.active:  # It was skipped, or only cleaned up.
            step = self._last_active
        if step is not self._step and step not in self._earlier:
            self._earlier.append(step)
        step.failed = True
        step.exit_code = parts.get("exit") or step.exit_code
        step.reason = parts.get("error") or step.reason
        step.command = step.command or parts.get("command", "")
        self._outcome = Service.JOB_FAILED
        self.next_step()
        self._muted = kind is Service.JOB_FAILED

    def finish(self) -> list[Step]:
        self._end_script()
        steps = [*self._earlier, self._step]
        steps = [step for step in steps if step.tail or not _RUNS_HARDWON.search(step.command)]
        if self._outcome is Service.CANCELLED:
            return [step for step in steps if step.tests]
        if self._outcome is Service.JOB_PASSED:
            # GitHub ends failed jobs with the same line, and gives no exit code for an action.
            return [step for step in steps if step.failed]
        if failed := [step for step in steps if step.failed or step.tests]:
            return failed
        # In an excerpt or a tool's own output, no CI service says which step failed.
        reported = [step for step in steps if step.tool_failed]
        return reported or [step for step in steps if step.has_errors][-1:]
