"""What to check when the pre-commit tool runs `check --staged` apart from a commit."""

import os

from hardwon import GitError, git
from hardwon.plugin import Workspace

_DEFAULTS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def range_to_check(workspace: Workspace) -> str:
    """Return the value for `--diff` that pre-commit's options stand for, or "" for what is staged.

    It names the range of `--from-ref` and `--to-ref`, but gives no sign of `--all-files`. So a run
    with nothing staged checks the branch or, on the default branch, its last commit.
    """
    start, end = (os.environ.get(f"PRE_COMMIT_{name}_REF") for name in ("FROM", "TO"))
    if start and end:
        return f"{start}...{end}"
    is_commit = "GIT_INDEX_FILE" in os.environ  # Git sets it for the hooks of a commit.
    if is_commit or not os.environ.get("PRE_COMMIT") or git.changed_files(workspace, "--cached"):
        return ""
    default = next((name for name in _DEFAULTS if git.resolve(workspace, name)), "")
    if default and git.log(workspace, "-1", f"{default}..HEAD"):
        return default
    if git.resolve(workspace, "HEAD^"):
        return "HEAD^"
    if git.is_shallow(workspace):
        raise GitError(
            "nothing is staged, and this shallow clone has no commit to compare with; "
            "run `git fetch --unshallow`, or give pre-commit --from-ref and --to-ref"
        )
    return ""
