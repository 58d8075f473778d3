"""Reading the GitHub Actions job that hardwon runs in, from its variables and its event's file."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from hardwon import InputError, UsageError, git
from hardwon.plugin import Workspace, read_text
from hardwon_plugins.learners.json_path import number_at, text_at


@dataclass(frozen=True)
class Job:
    """A job that runs for a pull request, or for its place in a merge queue.

    Attributes:
        base: The tip of the branch that it is to be merged into.
        commit: The commit that is checked out.
        ref: GitHub's name for that commit.
        can_write: False in a merge queue, and where the token can only read: a fork, Dependabot.
    """

    repository: str
    number: int
    base: str
    commit: str
    ref: str
    can_write: bool
    files_url: str
    summary_file: Path
    api_url: str
    token: str = field(repr=False)


def read_job(workspace: Workspace) -> Job:
    """Return the running job. Raise UsageError for any other event than the two it is for."""
    if (name := _variable("GITHUB_EVENT_NAME")) not in ("pull_request", "merge_group"):
        raise UsageError(f"this job runs on `{name}`; run it on `pull_request` or `merge_group`")
    path = _variable("GITHUB_EVENT_PATH")
    try:
        event = json.loads(read_text(Path(path), name=path))
    except (ValueError, RecursionError):
        event = None
    number = number_at(event, "pull_request.number") or 0
    if not (number or text_at(event, "merge_group.base_sha")):
        raise InputError(f"{path}: this is no pull request's event; check GITHUB_EVENT_PATH")
    repository, commit = _variable("GITHUB_REPOSITORY"), workspace.commit("HEAD")
    is_head = commit == text_at(event, "pull_request.head.sha")
    is_own = text_at(event, "pull_request.head.repo.full_name").lower() == repository.lower()
    return Job(
        repository=repository,
        number=number,
        base=_base_commit(workspace, event),
        commit=commit,
        ref=f"refs/pull/{number}/{'head' if is_head else 'merge'}",
        can_write=is_own and os.environ.get("GITHUB_ACTOR") != "dependabot[bot]",
        files_url=f"{_variable('GITHUB_SERVER_URL')}/{repository}/blob/{commit}",
        summary_file=Path(_variable("GITHUB_STEP_SUMMARY")),
        api_url=_variable("GITHUB_API_URL"),
        token=os.environ.get("GITHUB_TOKEN", ""),
    )


def _variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise UsageError(f"{name} is not set; --github works only in a job of GitHub Actions")
    return value


def _base_commit(workspace: Workspace, event: object) -> str:
    """Return the base branch's tip. The event's own commit may be older, so it comes second."""
    branch, commit = (text_at(event, f"pull_request.base.{key}") for key in ("ref", "sha"))
    names = [f"refs/remotes/origin/{branch}", commit]
    if ahead := text_at(event, "merge_group.base_sha"):  # The tip lacks what is ahead in the queue.
        branch, names = text_at(event, "merge_group.base_ref"), [ahead]
    for name in names:
        if (tip := git.resolve(workspace, name)) and git.merge_base(workspace, tip):
            return tip
    raise InputError(
        f'the checkout lacks the history of "{branch}"; give actions/checkout `fetch-depth: 0`'
    )
