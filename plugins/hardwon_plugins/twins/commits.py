"""Telling from its commits whether some work is a bug fix."""

from hardwon import git
from hardwon.plugin import Workspace
from hardwon_plugins.history.log import Commit
from hardwon_plugins.history.messages import is_chore, is_fix, to_record

_MAX_COMMITS = 20


def has_fix(workspace: Workspace, start: str | None) -> bool:
    """Return whether one of the newest commits since `start` is a fix."""
    commits = git.log(workspace, f"-{_MAX_COMMITS}", f"{start}..HEAD") if start else []
    records = (to_record(Commit(c.hash, [], c.time, c.message, [], {}, set())) for c in commits)
    return any(is_fix(record) and not is_chore(record) for record in records)
