"""A failed step as a lesson: its name, its command and its error."""

from __future__ import annotations

import re
from dataclasses import replace

from hardwon import Origin, Record
from hardwon.plugin import Proposal, count, one_line, shorten
from hardwon_plugins.learners.ci_log.steps import Step
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.errors import MAX_LINES, Error, frames, read_error
from hardwon_plugins.learners.machine.failed_tests import FailedTest
from hardwon_plugins.learners.machine.places import Place, Places

_TROUBLE = re.compile(
    r"(?i)(?!.*\b(?:0|no) (?:error|fail)|\W*warn).*?(?<![\w/.-])(?:errors?|fail(?:ed|s|ure)?|fatal"
    r"|denied|refused|invalid|missing|cannot|unable|killed|(?:could|does|did) not|not found)"
    r"(?![\w/-])"
)


def tests_of(step: Step, places: Places) -> list[FailedTest]:
    """The step's failed tests, each knowing where it ran."""
    where, command, time = _where(step, places), _command(step, places), _time(step)
    tests = step.tests.failures(places)
    return [replace(test, step=where, command=command, time=time) for test in tests]


def proposal(step: Step, places: Places) -> Proposal | None:
    """The lesson of a step that failed for any cause but a test, if there is anything to say."""
    error, sure = _error(step, places)
    name, command = _name(step, places), _command(step, places)
    if not (error.lines or name or command):
        return None
    subject = shorten(name or one_line(command), 50)
    exit_code = step.exit_code and f" with exit code {step.exit_code}"
    where = _where(step, places) or "a command"
    lead = ":" if sure else ". Its output ended with:"
    body = lessons.paragraphs(
        f"{where[0].upper()}{where[1:]} failed{exit_code}{lead if error.lines else '.'}",
        lessons.quoted(error.lines),
        f"At {error.frames[0]}." if error.frames and not step.diagnostics else "",
    )
    headline = re.sub(r"^(\S+?):\d+: ", r"\1: ", error.headline) if sure else ""
    headline = re.sub(r"\.{4,}", " … ", headline)
    verdict = f"{subject or 'CI'} failed"
    title = f"{verdict}: {headline}" if subject and headline else headline or verdict + exit_code
    files = [frame.path for frame in error.frames[: None if step.diagnostics else 3]]
    files = files or places.mentioned(" ".join([*error.lines, *list(step.tail)[-10:], command]))[:5]
    record = Record(
        type="regression",
        title=lessons.title(title),
        body=body,
        tags=("ci-failure",),
        files=places.patterns(files),
        areas=lessons.agreed_areas(files, f"{subject} {headline}"),
        anchors=places.anchors(error.frames),
        severity="medium",
        checks=(f"The CI step {name} passes",) if name and not command else (),
        command=command or None,
        confidence=0.6 if sure and (step.failed or step.gave_up) else 0.5 if sure else 0.4,
        created=_time(step),
        origin=Origin(trust_class=lessons.TOOL_EVIDENCE),
    )
    key = "step " + lessons.shape(f"{name or command} {headline}".strip() or error.headline)
    return Proposal(record, "This has broken CI before, and can be checked before a push.", key)


def _error(step: Step, places: Places) -> tuple[Error, bool]:
    """The best account of the failure, and whether it is more than the last lines of output."""
    if step.verdict:
        return Error((shorten(places.clean(step.verdict), 240),)), True
    if step.diagnostics:
        return _diagnosed(step, places), True
    if step.crash and (error := read_error(str(step.crash), places)).lines:
        return error, True
    text = places.clean("\n".join(step.errors or step.tail))
    lines = [line for line in dict.fromkeys(text.split("\n")) if re.search(r"\w", line)]
    suspects = [n for n, line in enumerate(lines) if _TROUBLE.match(line) and n >= len(lines) - 15]
    if step.errors or suspects:
        lines = lines[0 if step.errors else suspects[0] :][:MAX_LINES]
    else:
        lines = text.strip().rpartition("\n\n")[2].splitlines()[-MAX_LINES:]
    named = [frame for frame in frames(lines, places) if places.has(frame.path)]
    shown = tuple(shorten(line, 240) for line in lines)
    return Error(shown, tuple(named)), bool(step.errors or suspects)


def _diagnosed(step: Step, places: Places) -> Error:
    spots, lines = [], []
    for file, line, message in step.diagnostics:
        path = places.path(file)
        spots += [Place(path, line)] if path else []
        # MSBuild ends each line with its project, and annotations spell their line ends out.
        text = re.sub(r" \[[^\[\]]+proj\]$|\[\*\] ", "", message.partition("%0A")[0])
        lines.append(one_line(places.clean(f"{Place(path or file, line)}: {text}")))
    lines = list(dict.fromkeys(lines))
    shown = [shorten(line, 240) for line in lines[: MAX_LINES - 1]]
    more = [f"… and at least {count(len(lines) - len(shown), 'more error')}"]
    return Error((*shown, *more * (len(lines) > len(shown))), tuple(spots))


def _name(step: Step, places: Places) -> str:
    """What people call the step. GitHub names one that has no name after its command."""
    name = one_line(places.clean(step.name)).removeprefix("Run ")
    return "" if name == _command(step, places) else shorten(name, 100)


def _command(step: Step, places: Places) -> str:
    command = places.clean(step.command or step.traced)
    partial = len(command) > 400 or command.endswith("# collapsed multi-line command")
    return "" if partial else command


def _where(step: Step, places: Places) -> str:
    name = _name(step, places) or shorten(one_line(_command(step, places)), 100)
    job = shorten(one_line(places.clean(step.job)), 100)
    if not name:
        return job and f"the CI job `{job}`"
    return f"the CI step `{name}`" + (job and f" of the job `{job}`")


def _time(step: Step) -> str | None:
    return lessons.when(step.time and step.time.replace(" ", "T") + "Z")
