"""Learn from workflow runs, jobs and checks that failed."""

import re
from collections.abc import Iterator

from hardwon import Record
from hardwon.plugin import Proposal, shorten
from hardwon_plugins.learners.github import prose
from hardwon_plugins.learners.github.payloads import origin
from hardwon_plugins.learners.json_path import Object, objects_at, text_at
from hardwon_plugins.learners.tool_output import lessons
from hardwon_plugins.learners.tool_output.repo_view import RepoView

_OUTCOMES = {
    "failure": "failed",
    "fail": "failed",
    "timed_out": "timed out",
    "startup_failure": "failed to start",
}
# GitHub names an unnamed step `Run` and its command. `Run tests` is a name that a person wrote.
_RUN_STEP = re.compile(
    r"Run (?:\./|(?:npm|npx|yarn|pnpm|bun|deno|make|just|cargo|go|uv|uvx|poetry|pip|python3?"
    r"|pytest|tox|nox|ruff|mypy|mvn|gradle|dotnet|bundle|rake|composer|cmake|ctest|docker|bash"
    r"|sh|pre-commit)(?: |$)(?!tests$))"
)
_WORKFLOW_KEYS = ("workflow_name", "workflowName", "workflow")


def proposals(job: Object, parent: Object, repo: RepoView) -> Iterator[Proposal]:
    """Yield the lesson for a failed job. Skip a run that lists its jobs, which give their own."""
    outcome = _outcome(job)
    if not outcome or objects_at(job, "jobs"):
        return
    name = repo.line(text_at(job, "name", "workflowName"), 200) or "CI"
    workflow = repo.line(text_at(job, *_WORKFLOW_KEYS) or text_at(parent, *_WORKFLOW_KEYS), 200)
    failed = (text_at(each, "name") for each in objects_at(job, "steps") if _outcome(each))
    step = repo.line(next(failed, ""), 200)
    command = step.removeprefix("Run ") if _RUN_STEP.match(step) else ""
    summary = [part for _, part in prose.sections(text_at(job, "output.summary"), repo)]
    kind = "workflow" if job.keys() & {"workflow_id", "displayTitle", "event"} else "job"
    of_workflow = "" if workflow in ("", name) else f" of the workflow `{workflow}`"
    # Drop the matrix values, so that all variants of a job give one lesson.
    base = re.sub(r" \([^()]*\)$", "", name)
    files = [*repo.mentioned(step), text_at(job, "path").partition("@")[0]]
    ended = text_at(job, "completed_at", "completedAt", "updated_at", "createdAt")
    record = Record(
        type="regression",
        title=lessons.title(f"CI {kind} {base} {outcome}" + (step and f" at {command or step}")),
        body=lessons.paragraphs(
            f"The {kind} `{name}`{of_workflow} {outcome}{step and f' at the step `{step}`'}.",
            repo.line(text_at(job, "output.title"), 200),
            shorten("\n\n".join(summary), 600),
        ),
        tags=("ci-failure",),
        files=repo.patterns(files),
        severity="medium" if step else "low",
        checks=() if command else (f"The CI {kind} {base} passes",),
        command=command or None,
        confidence=0.5 if step else 0.3,
        created=lessons.timestamp(ended),
        origin=origin(job, "tool-evidence", text_at(job, "head_sha", "headSha")),
    )
    why = "This has broken CI before. Its log would tell more: `gh run view --log-failed`."
    yield Proposal(record, why, f"job {base.lower()} {lessons.fingerprint(step)}")


def _outcome(item: Object) -> str:
    return _OUTCOMES.get(text_at(item, "conclusion", "bucket").lower(), "")
