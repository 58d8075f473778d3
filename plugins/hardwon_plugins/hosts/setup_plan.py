"""Plan the file changes that connect a host to hardwon, or disconnect it."""

import contextlib
import difflib
import functools
import shutil
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hardwon import InputError, Memory, UsageError, git
from hardwon.plugin import Warn, Workspace, key_variables, read_bytes, redact
from hardwon_plugins.hosts import agents_md
from hardwon_plugins.hosts.documents import Document
from hardwon_plugins.hosts.entries import ENTRIES, NAME, Entries

# Stands above each line that we add to git's exclude file, so that we remove no other.
_EXCLUDED = "# hardwon setup --local\n/{}\n"


class PlannedWrite(NamedTuple):
    """A file and its new text. Empty text means that the file is deleted."""

    document: Document
    text: str

    @property
    def action(self) -> str:
        return "delete" if not self.text else "update" if self.document.text else "create"

    @property
    def diff(self) -> list[str]:
        old, new = (text.splitlines() for text in (self.document.text, self.text))
        lines = [*difflib.unified_diff(old, new, n=0, lineterm="")][2:]
        return [redact(line)[0] for line in lines]  # Settings often hold keys.


def plan(memory: Memory, host: str, *, local: bool, remove: bool, warn: Warn) -> list[PlannedWrite]:
    """Return the changes without writing them. Raise if any file cannot be changed."""
    workspace = memory.workspace
    if host == "agents-md":
        if local:
            raise UsageError("AGENTS.md is for the whole team; leave out --local")
        document = read_document(workspace, agents_md.FILE)
        edit = agents_md.without_block if remove else agents_md.with_block
        changes = [PlannedWrite(document, edit(document))]
    elif remove:
        changes = list(_disconnect(workspace, host, local, warn))
    else:
        changes = list(_connect(memory, host, local, warn))
    return [change for change in changes if change.text != change.document.text]


def ignored_files(workspace: Workspace, host: str) -> list[str]:
    """Return a warning for each file of a shared set-up that `git add` would refuse."""
    names = [each.path for each in ENTRIES[host]] if host in ENTRIES else [agents_md.FILE]
    return [
        f"git ignores {name}, so the team will not get it; run `git add --force {name}`"
        for name in git.list_files(workspace, "others", "ignored", under=names, check=False)
    ]


def read_document(workspace: Workspace, name: str) -> Document:
    """Read a repository file, given its path from the root."""
    return Document.read(workspace.require_inside(name), name)


def provider_keys(memory: Memory) -> list[str]:
    """Return the names of the variables that hold the keys of trusted providers."""
    trusted = (each for each in memory.extensions.providers() if each.trusted)
    return sorted({name for each in trusted for name in key_variables(each.settings)})


def used_by_another(workspace: Workspace, host: str, entries: Entries) -> bool:
    """Return whether another host that reads the same file has hardwon's hooks."""
    others = (files for name, files in ENTRIES.items() if name != host and entries in files)
    for other in (each for files in others for each in files if each.hooks):
        for name in filter(None, (other.path, other.local)):
            with contextlib.suppress(InputError):
                if other.hooked_events(read_document(workspace, name).settings()):
                    return True
    return False


def _connect(memory: Memory, host: str, local: bool, warn: Warn) -> Iterator[PlannedWrite]:
    workspace = memory.workspace
    exclude = _exclude_file(workspace)
    excluded = exclude.text if exclude else ""
    program = _program(local, warn)
    files = _untracked(workspace, host, warn) if local else ENTRIES[host]
    # In shared settings, hooks that need the server would trouble a teammate without hardwon.
    served = local and any(each.server for each in files)
    for entries in files:
        name = (local and entries.local) or entries.path
        document = start = read_document(workspace, name)
        line = _EXCLUDED.format(name)
        if local and line not in excluded:
            excluded += line if excluded[-1:] in "\n" else f"\n{line}"
        elif not local and line in excluded:  # What suited one machine must not be committed.
            excluded = excluded.replace(line, "")
            start = replace(document, text=document.edited(entries.remove))
        keys = provider_keys(memory) if entries.forward else []
        add = functools.partial(entries.add, host=host, program=program, keys=keys, served=served)
        yield PlannedWrite(document, start.edited(add))
    if exclude:
        yield PlannedWrite(exclude, excluded)


def _disconnect(workspace: Workspace, host: str, local: bool, warn: Warn) -> Iterator[PlannedWrite]:
    exclude = _exclude_file(workspace)
    excluded = exclude.text if exclude else ""
    for entries in (e for e in ENTRIES[host] if not used_by_another(workspace, host, e)):
        for name in filter(None, (entries.path, entries.local)):
            line = _EXCLUDED.format(name)
            if not (local and exclude) or name == entries.local or line in excluded:
                document = read_document(workspace, name)
                left = replace(document, text=document.edited(entries.remove))
                yield PlannedWrite(document, left.text)
                if events := entries.hooked_events(left.settings()):
                    warn(
                        f"{name}: your own command runs the hook on {events[0]}; remove it by hand"
                    )
                if line in excluded and not _in_another_worktree(workspace, name):
                    excluded = excluded.replace(line, "")
    if exclude:
        yield PlannedWrite(exclude, excluded)


def _in_another_worktree(workspace: Workspace, name: str) -> bool:
    """Return whether another worktree has this set-up. They share one exclude file."""
    lines = workspace.git("worktree", "list", "--porcelain").splitlines()
    roots = {Path(line.partition(" ")[2]) for line in lines if line.startswith("worktree ")}
    files = (root / name for root in roots - {workspace.root})
    return any(file.is_file() and NAME.encode() in read_bytes(file) for file in files)


def _untracked(workspace: Workspace, host: str, warn: Warn) -> list[Entries]:
    """Return the entries whose files can be kept out of git, which tracked files cannot."""
    names = {entries.local or entries.path: entries for entries in ENTRIES[host]}
    tracked = workspace.git("ls-files", "-z", "--", *names, check=False).split("\0")[:-1]
    problem = (
        f"git tracks {' and '.join(tracked)}, so --local cannot add to it; "
        f"run `hardwon setup {host}` for the whole team, or use the host's settings for one user"
    )
    if len(tracked) == len(names):
        raise InputError(problem)
    if tracked:
        warn(problem)
    return [entries for name, entries in names.items() if name not in tracked]


def _exclude_file(workspace: Workspace) -> Document | None:
    if workspace.git_dir is None:
        return None
    path = workspace.root / workspace.git("rev-parse", "--git-path", "info/exclude").rstrip("\n")
    return Document.read(path, workspace.display(path))


def _program(local: bool, warn: Warn) -> str:
    """Return the command that starts hardwon. Only local settings may use a full path."""
    if local:
        installed = shutil.which(NAME, path=sysconfig.get_path("scripts"))
        return (installed or NAME).replace("\\", "/")
    if not shutil.which(NAME):
        warn("hardwon is not on the PATH, so the host will not find it; add it, or use --local")
    return NAME
