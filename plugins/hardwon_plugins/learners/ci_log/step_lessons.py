"""Build the lesson for a failed CI step from its name, command and error."""

import re
from dataclasses import replace

from hardwon import Record
from hardwon.plugin import Proposal, count, one_line, shorten
from hardwon_plugins.learners.ci_log.steps import Step
from hardwon_plugins.learners.tool_output import lessons
from hardwon_plugins.learners.tool_output.errors import MAX_LINES, Error, frames, read_error
from hardwon_plugins.learners.tool_output.failed_tests import FailedTest
from hardwon_plugins.learners.tool_output.repo_view import RepoView

_ERROR_WORDS = re.compile(
    r"(?i)(?!.*\b(?:0|no) (?:error|fail)|\W*warn).*?(?<![\w/.-])(?:errors?|fail(?:ed|s|ure)?|fatal"
    r"|denied|refused|invalid|missing|cannot|unable|killed|(?:could|does|did) not|not found)"
    r"(?![\w/-])"
)


def failed_tests_in(step: Step, repo: RepoView) -> list[FailedTest]:
    """Return the step's failed tests, each with the step's name, command and time."""
    where, command = _describe_step(step, repo), _command(step, repo)
    tests, time = step.tests.failures(repo), lessons.timestamp(step.time)
    return [replace(test, step=where, command=command, time=time) for test in tests]


def proposal(step: Step, repo: RepoView) -> Proposal | None:
    """Return the lesson for a step that failed outside its tests, or None if it is empty."""
    error, found = _find_error(step, repo)
    name, command = _name(step, repo), _command(step, repo)
    if not (error.lines or name or command):
        return None
    subject = shorten(name, 50)
    exit_code = step.exit_code and f" with exit code {step.exit_code}"
    where = _describe_step(step, repo) or "a command"
    lead = ":" if found else ". Its output ended with:"
    body = lessons.paragraphs(
        f"{where[0].upper()}{where[1:]} failed{exit_code}{lead if error.lines else '.'}",
        lessons.code_block(error.lines),
        f"At {error.frames[0]}." if error.frames and not step.diagnostics else "",
    )
    headline = re.sub(r"^(\S+?):\d+: ", r"\1: ", error.headline) if found else ""
    headline = re.sub(r"\.{4,}", " … ", headline)
    outcome = f"{subject or 'CI'} failed"
    title = f"{outcome}: {headline}" if subject and headline else headline or outcome + exit_code
    files = [frame.path for frame in error.frames[: None if step.diagnostics else 3]]
    files = files or repo.mentioned(" ".join([*error.lines, *list(step.tail)[-10:], command]))[:5]
    record = Record(
        type="regression",
        title=lessons.title(title),
        body=body,
        tags=("ci-failure",),
        files=repo.patterns(files),
        areas=lessons.likely_areas(files, f"{subject} {headline}"),
        anchors=repo.anchors(error.frames),
        severity="medium",
        checks=(f"The CI step {name} passes",) if name and not command else (),
        command=command or None,
        confidence=0.6 if found and (step.failed or step.tool_failed) else 0.5 if found else 0.4,
        created=lessons.timestamp(step.time),
    )
    key = "step " + lessons.fingerprint(f"{name or command} {headline}".strip() or error.headline)
    return Proposal(record, "This has broken CI before, and can be checked before a push.", key)


def _find_error(step: Step, repo: RepoView) -> tuple[Error, bool]:
    """Return the step's error, and whether it was identified rather than guessed from the tail."""
    if step.reason:
        return Error((shorten(repo.sanitize(step.reason), 240),)), True
    if step.diagnostics:
        return _diagnostics_error(step, repo), True
    if step.crash and (error := read_error(str(step.crash), repo)).lines:
        return error, True
    text = repo.sanitize("\n".join(step.errors or step.tail))
    lines = [line for line in dict.fromkeys(text.split("\n")) if re.search(r"\w", line)]
    suspects = [n for n in range(len(lines))[-15:] if _ERROR_WORDS.match(lines[n])]
    if step.errors or suspects:
        lines = lines[0 if step.errors else suspects[0] :][:MAX_LINES]
    else:
        lines = text.strip().rpartition("\n\n")[2].splitlines()[-MAX_LINES:]
    in_repo = [frame for frame in frames(lines, repo) if repo.has(frame.path)]
    shown = tuple(shorten(line, 240) for line in lines)
    return Error(shown, tuple(in_repo)), bool(step.errors or suspects)


def _diagnostics_error(step: Step, repo: RepoView) -> Error:
    locations, lines = [], []
    for place, message in step.diagnostics:
        if path := repo.guess(place.path):
            place = place._replace(path=path)
            locations.append(place)
        # MSBuild appends the project to each line, and annotations encode line ends as %0A.
        text = re.sub(r" \[[^\[\]]+proj\]$|\[\*\] ", "", message.partition("%0A")[0])
        lines.append(one_line(repo.sanitize(f"{place}: {text}")))
    lines = list(dict.fromkeys(lines))
    shown = [shorten(line, 240) for line in lines[: MAX_LINES - 1]]
    if omitted := len(lines) - len(shown):
        shown.append(f"… and at least {count(omitted, 'more error')}")
    return Error(tuple(shown), tuple(locations))


def _name(step: Step, repo: RepoView) -> str:
    """Return the step's name, or else its command if it has only one."""
    name = one_line(repo.sanitize(step.name)).removeprefix("Run ") or _command(step, repo)
    return "" if "\n" in name else shorten(name, 100)


def _command(step: Step, repo: RepoView) -> str:
    command = repo.sanitize(step.command or step.traced)
    partial = len(command) > 400 or command.endswith("# collapsed multi-line command")
    return "" if partial else command


def _describe_step(step: Step, repo: RepoView) -> str:
    name, job = _name(step, repo), repo.line(step.job, 100)
    if not name:
        return job and f"the CI job `{job}`"
    return f"the CI step `{name}`" + (job and f" of the job `{job}`")
