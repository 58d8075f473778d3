"""Where a command acts: in which repository, in which of its folders, and on which branch."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hardwon import git
from hardwon.plugin import Workspace, pattern_roots
from hardwon_plugins.guards.kinds.programs import parse
from hardwon_plugins.guards.kinds.shell import SimpleCommand
from hardwon_plugins.guards.model import Command, Guard

_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


def applies(
    guard: Guard, line: Command, command: SimpleCommand, earlier: Sequence[SimpleCommand]
) -> bool:
    """Return whether a command falls under a guard. Git answers to the repository it acts on."""
    own, other = line.workspace, other_repository(line, command)
    if line.visiting and (other or not _folder(line, command)):
        return False
    is_git = command.program in ("git", "gh")
    if own and other and other.git_dir and (is_git or other.private == own.private):
        return False
    return in_scope(guard, line, command) and _on_branch(guard, line, command, earlier)


def other_repository(line: Command, command: SimpleCommand) -> Workspace | None:
    """Return where a command acts, if that is known to be outside the guard's repository."""
    if line.workspace and (folder := _folder(line, command)):
        found = Workspace(folder)
        inside = not found.git_dir and found.cwd.is_relative_to(line.workspace.root)
        return None if inside or found.root == line.workspace.root else found
    return None


def in_scope(guard: Guard, line: Command, command: SimpleCommand) -> bool:
    """A scoped guard holds in its folders and above them, but not in a folder beside them."""
    folder = command.folder
    if line.workspace and os.path.isabs(folder):
        folder = line.workspace.relative(folder) or ""
    if folder in ("", ".") or folder.startswith(("..", "/", "~", "$")):
        return True
    roots = [root for pattern in guard.patterns for root in pattern_roots(pattern)]
    related = any(
        f"{root}/".startswith(f"{folder}/") or f"{folder}/".startswith(f"{root}/") or not root
        for root in roots
    )
    return (related or not roots) and not guard.excludes(f"{folder}/")


def _folder(line: Command, command: SimpleCommand) -> str | None:
    root = line.workspace.root if line.workspace else ""
    folder = os.path.join(root, os.path.expanduser(command.folder.replace("$HOME", "~", 1)))
    return folder if os.path.isdir(folder) else None


def _on_branch(
    guard: Guard, line: Command, command: SimpleCommand, earlier: Sequence[SimpleCommand]
) -> bool:
    """Return whether the command may run on one of the guard's branches, as an example does."""
    if not (globs := guard.options.get("branch")):
        return True
    workspace = line.workspace
    possible, previous = {workspace.branch or "" if workspace else globs[0]}, None
    for position, each in enumerate(earlier):
        if each.program != "git" or other_repository(line, each):
            continue
        if (name := _switches_to(each, workspace)) is not None:
            names = {name}
            if name == "-" and workspace:
                last = workspace.git("rev-parse", "--abbrev-ref", "@{-1}", check=False)
                names = previous or {last.strip()}
            is_certain = command.proved >> position & 1
            previous, possible = possible, names if is_certain else possible | names
    return any(name and fnmatchcase(name, glob) for name in possible for glob in globs)


def _switches_to(command: SimpleCommand, workspace: Workspace | None) -> str | None:
    """Return the branch that a git command checks out, "" for no branch, or None if it stays."""
    if (subcommand := command.parsed.subcommand) not in ("switch", "checkout"):
        return None
    start = [word.text for word in command.arguments].index(subcommand)  # Git has its own -c.
    flags, words, values = parse("git", command.arguments[start:])
    if name := next((value for flag, value in values if flag in _NEW_BRANCH), None):
        return name
    if flags & {"--detach", "-d"}:
        return ""
    if len(words) != 2:
        return None
    name = words[1][0].partition("/")[2] if flags & {"--track", "-t"} else words[1][0]
    if subcommand == "checkout" and workspace and name != "-":  # It may name a file.
        refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
        return name if any(git.resolve(workspace, ref) for ref in refs) else None
    return name
