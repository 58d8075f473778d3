"""Workflow runs, jobs and checks that failed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hardwon import Record
from hardwon.plugin import Proposal, one_line, shorten
from hardwon_plugins.learners.github import prose
from hardwon_plugins.learners.github.origins import origin
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.loose import Object, objects_at, text_at
from hardwon_plugins.learners.machine.places import Places

_OUTCOMES = {"failure": "failed", "fail": "failed", "timed_out": "timed out"}
_WORKFLOW = ("workflow_name", "workflowName", "workflow")


def proposals(job: Object, parent: Object, places: Places) -> Iterator[Proposal]:
    """The lesson of a failed job. A run whose jobs are listed leaves it to them."""
    outcome = _outcome(job)
    if not outcome or objects_at(job, "jobs"):
        return

    def clean(text: str) -> str:
        return shorten(one_line(places.clean(text)), 200)

    name = clean(text_at(job, "name", "workflowName")) or "CI"
    workflow = clean(text_at(job, *_WORKFLOW) or text_at(parent, *_WORKFLOW))
    step = next((clean(text_at(x, "name")) for x in objects_at(job, "steps") if _outcome(x)), "")
    command = _command(step)
    said = [part for _, part in prose.sections(text_at(job, "output.summary"), places)]
    kind = "workflow" if job.keys() & {"workflow_id", "displayTitle", "event"} else "job"
    where = f"The {kind} `{name}`" + (
        f" of the workflow `{workflow}`" * (workflow not in ("", name))
    )
    # The legs of a matrix are one job.
    plain = re.sub(r" \([^()]*\)$", "", name)
    files = [*places.mentioned(step), text_at(job, "path").partition("@")[0]]
    record = Record(
        type="regression",
        title=lessons.title(f"CI {kind} {plain} {outcome}" + (step and f" at {command or step}")),
        body=lessons.paragraphs(
            f"{where} {outcome}" + (f" at the step `{step}`." if step else "."),
            clean(text_at(job, "output.title")),
            shorten("\n\n".join(said), 600),
        ),
        tags=("ci-failure",),
        files=places.patterns(files),
        severity="medium" if step else "low",
        checks=() if command else (f"The CI {kind} {plain} passes",),
        command=command or None,
        confidence=0.5 if step else 0.3,
        created=lessons.when(
            text_at(job, "completed_at", "completedAt", "updated_at", "createdAt")
        ),
        origin=origin(job, lessons.TOOL_EVIDENCE, text_at(job, "head_sha", "headSha")),
    )
    why = "This has broken CI before. Its log would tell more: `gh run view --log-failed`."
    yield Proposal(record, why, f"job {plain.lower()} {lessons.shape(step)}")


def _outcome(item: Object) -> str:
    return _OUTCOMES.get(text_at(item, "conclusion", "bucket").lower(), "")


def _command(step: str) -> str:
    """GitHub names a step that has no name `Run` and its command. People write `Run tests`."""
    command = step.removeprefix("Run ")
    tools = (
        r"(?:npm|npx|yarn|pnpm|bun|deno|make|just|cargo|go|uv|uvx|poetry|pip|python3?|pytest|tox|nox"
        r"|ruff|mypy|mvn|gradle|dotnet|bundle|rake|composer|cmake|ctest|docker|bash|sh|pre-commit)"
    )
    is_command = re.match(rf"\./|{tools}(?: |$)(?!tests$)", command)
    return command if step.startswith("Run ") and is_command else ""
