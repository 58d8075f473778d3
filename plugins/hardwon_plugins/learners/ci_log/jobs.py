"""Cutting a log into jobs and steps, and telling which steps failed."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from hardwon_plugins.learners.ci_log.lines import Line
from hardwon_plugins.learners.ci_log.patterns import SERVICE, Service
from hardwon_plugins.learners.ci_log.steps import Step

_MAX_STEPS = 30
_MAX_SCRIPT = 8
_CHORE = re.compile(r"(?:#|(?:echo|printf|cd|set|source|true|exit|trap|rm|cat|\[|fi|done)(?: |$))")
_RUNS_HARDWON = re.compile(r"(?:^|[\s/])hardwon [a-z]")


def failed_steps(lines: Iterable[Line]) -> Iterator[Step]:
    """The steps that failed, job by job."""
    job = _Job("")
    for name, run in groupby(lines, key=lambda line: line.job):
        if name and name != job.name:
            job.end_step()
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
        self._column = ""
        self._script: list[str] | None = None
        self._in_settings = False
        self._muted = False
        self._command_follows = False
        self._outcome: Service | None = None

    def feed(self, line: Line) -> bool:
        """Take a line. Returns whether it was the job's last."""
        if line.step != self._column and line.step not in ("", "UNKNOWN STEP"):
            self._column = line.step
            self._start(name=line.step, self_contained=True)
        self._step.time = line.time or self._step.time
        kind, parts = SERVICE.match(line.text)
        if self._command_follows:
            kind, parts, self._command_follows = Service.COMMAND, {"command": line.text}, False
        if self._script is not None and self._read_script(self._script, line.text, kind):
            return False
        # In a diff that a test prints, a line with a plus is no command.
        if kind is None or (kind is Service.TRACE and self._step.tests.within_error):
            if not self._muted:
                self._step.feed(line.text)
        elif kind in (Service.STEP_FAILED, Service.JOB_FAILED):
            self._fail(kind, parts)
        elif kind in (Service.JOB_PASSED, Service.CANCELLED):
            self._outcome = self._outcome or kind
        elif kind in (Service.CLEANUP, Service.OWN_REPORT):
            self._muted = True
        elif kind is not Service.NOISE:
            self._begin(kind, parts.get("name", ""), parts.get("command", ""))
        return kind is Service.JOB_PASSED

    def end_step(self) -> None:
        self._start()

    def _begin(self, kind: Service, name: str, command: str) -> None:
        step = self._step
        if kind is Service.SCRIPT:
            named_by_column = step.name == self._column and not (step.tail or step.command)
            self._start(name=step.name * named_by_column, command=command, self_contained=True)
            self._script, self._in_settings = [], False
        elif kind in (Service.STEP, Service.SHELL):
            self._start(name=name)
            self._command_follows = kind is Service.SHELL
        elif kind is Service.COMMAND and not step.self_contained:
            if not (self._muted and step.command and not _RUNS_HARDWON.search(step.command)):
                self._start(name=step.name, command=command)
        elif not (self._muted or _CHORE.match(command)):
            step.trace(command)

    def _start(self, *, name: str = "", command: str = "", self_contained: bool = False) -> None:
        self._end_script()
        step = self._step
        # The service would have said so, had the step failed. Only failed tests outweigh that.
        passed = step.self_contained and not step.failed and not step.tests
        if (step.failed or step.troubled) and not passed:
            self._earlier.append(step)
        self._last_active = step if step.active else self._last_active
        self._step = Step(self.name, name, command, step.time, self_contained)
        self._muted = bool(_RUNS_HARDWON.search(command))

    def _read_script(self, script: list[str], text: str, kind: Service | None) -> bool:
        """Take a line of the group in which GitHub shows a step's script, inputs and variables."""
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
        # Without settings, the group was one that a script put around its own output.
        if self._script and not (self._in_settings or self._muted):
            for line in self._script:
                self._step.feed(line)
        self._script = None

    def _name_by_script(self, script: list[str]) -> None:
        step = self._step
        if not script and "@" in step.command:  # An action, which has no command to run again.
            step.name, step.command = step.name or step.command, ""
        elif script:
            work = [line for line in script if not _CHORE.match(line)]
            step.name = step.name or ("" if len(work) == 1 else "".join(work[:1]))
            whole = [line for line in script if not line.startswith("#")]
            step.command = "\n".join(whole) if len(whole) <= _MAX_SCRIPT else ""
            self._muted = len(work) == 1 and bool(_RUNS_HARDWON.search(work[0]))

    def _fail(self, kind: Service, parts: dict[str, str]) -> None:
        step = self._step
        if kind is Service.JOB_FAILED and not step.active:  # It was skipped, or only tidied up.
            step = self._last_active
        if step is not self._step and step not in self._earlier:
            self._earlier.append(step)
        step.failed = True
        step.exit_code = parts.get("exit") or step.exit_code
        step.verdict = parts.get("error") or step.verdict
        step.command = step.command or parts.get("command", "")
        self._outcome = Service.JOB_FAILED
        self.end_step()
        self._muted = kind is Service.JOB_FAILED

    def finish(self) -> list[Step]:
        self._end_script()
        steps = [*self._earlier, self._step]
        steps = [step for step in steps if step.tail or not _RUNS_HARDWON.search(step.command)]
        if self._outcome is Service.CANCELLED:
            return [step for step in steps if step.tests]
        if self._outcome is Service.JOB_PASSED:
            # GitHub ends every job alike, and an action that fails states no exit code.
            return [step for step in steps if step.failed]
        if any(step.failed or step.tests for step in steps):
            return [step for step in steps if step.failed or step.tests]
        # An excerpt, or a tool's own output: no service states a verdict.
        given_up = [step for step in steps if step.gave_up]
        return given_up or [step for step in steps if step.troubled][-1:]
