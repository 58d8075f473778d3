"""Reading a change from git. Whole files are compared, so no attribute can hide a line."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hardwon._base.errors import GitError, InputError
from hardwon._base.text import decode
from hardwon._change.model import Change, FileChange
from hardwon._model.matching import matches
from hardwon._system.files import MEGABYTE, read_bytes
from hardwon._system.workspace import Workspace

MAX_FILE = 4 * MEGABYTE
_READ_AHEAD = 64
_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=all")
_TOO_LARGE = f"it is larger than {MAX_FILE // MEGABYTE} MB; add it to the guard's `exclude`"
_ON_DISK = "on disk"


class _Entry(NamedTuple):
    """A changed file. A blob is a hash, `_ON_DISK`, or empty where there is no regular file."""

    path: str
    old_path: str = ""
    old_blob: str = ""
    new_blob: str = _ON_DISK
    deleted: bool = False


def pending_change(
    workspace: Workspace, start: str | None, base: str | None = None, *, staged: bool = False
) -> Change:
    """Return what differs from `start`: in git's index if `staged`, or else in the working tree."""
    tree = start or workspace.git("hash-object", "-t", "tree", "--stdin").strip()
    raw = _raw_diff(workspace, "diff", "--no-relative", *["--cached"] * staged, tree, "--")
    entries = list(_parse(iter(raw.split("\0")), on_disk=not staged))
    if not staged:
        untracked = workspace.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        entries += [_Entry(path) for path in untracked if path and not path.endswith("/")]
    return _change(workspace, entries, start, base)


def commit_change(workspace: Workspace, commit: str, *, reverse: bool = False) -> Change:
    """Return what a commit changed from its first parent or, with `reverse`, the opposite."""
    options = ("-r", "--root", "--no-commit-id", "--diff-merges=first-parent", *["-R"] * reverse)
    raw = _raw_diff(workspace, "diff-tree", *options, commit, "--")
    return _change(workspace, list(_parse(iter(raw.split("\0")), on_disk=False)), commit)


def commit_changes(
    workspace: Workspace, commits: Sequence[str], in_scope: Callable[[str], bool]
) -> Iterator[tuple[str, Change]]:
    """Yield each commit with what it changed. The files that are `in_scope` are read ahead."""
    stdin = "".join(f"{commit}\n" for commit in commits).encode()
    options = ("-r", "--stdin", "--always", "--format=%H", "--no-show-signature")
    raw = _raw_diff(workspace, "diff-tree", *options, stdin=stdin) if commits else ""
    fields = iter(raw.split("\0"))
    next(fields)
    # Each commit's entries end where the next commit's hash stands in place of a header.
    listed = {commit: list(_parse(fields, on_disk=False)) for commit in commits}
    reader = _Reader(workspace, (e for each in listed.values() for e in each if in_scope(e.path)))
    for commit, entries in listed.items():
        change = reader.change(entries, commit)
        change.is_committed = partial(_existed_before, workspace, commit, entries)
        yield commit, change


def _existed_before(workspace: Workspace, commit: str, entries: list[_Entry], path: str) -> bool:
    if any(entry.old_path == path for entry in entries):
        return True
    listed = workspace.git("ls-tree", "-r", "-z", "--name-only", f"{commit}^", check=False)
    return any(matches(path, each) for each in listed.split("\0"))


def _raw_diff(workspace: Workspace, command: str, *options: str, stdin: bytes = b"") -> str:
    """List the changed files. Finding edited renames needs content that a clone may lack."""
    try:
        raw = workspace.git_bytes(command, *_RAW, "--find-renames", *options, stdin=stdin)
    except GitError:
        raw = workspace.git_bytes(command, *_RAW, "--no-renames", *options, stdin=stdin)
    return raw.decode("utf-8", "replace")


def planned_change(
    workspace: Workspace,
    edits: Iterable[tuple[str | None, str | None, Callable[[str], str] | None]],
) -> Change:
    """Return what a tool is about to do. Each edit is an old path, a new one, and a function."""

    def read(path: str, apply: Callable[[str], str] | None) -> tuple[str, str]:
        try:
            before = text_on_disk(workspace, path)
        except InputError as error:
            change.skipped.append(f"not checked: {error}")
            return "", ""
        return before, apply(before).replace("\r\n", "\n") if apply else ""

    def is_committed(path: str) -> bool:
        asked = ("ls-tree", "--name-only", "HEAD", "--", path)
        return workspace.git_dir is None or bool(workspace.git(*asked, check=False))

    files = []
    for old, new, apply in edits:
        if old:
            exists = os.path.lexists(workspace.root / old)
            deleted = apply is None or new is None
            files.append(FileChange(new or old, old * exists, partial(read, old, apply), deleted))
    change = Change(files, is_committed=is_committed)
    return change


def present_code(workspace: Workspace) -> Change:
    """Return a change that adds every file as it is today."""
    return _change(workspace, [_Entry(path) for path in workspace.files()], None)


def _parse(fields: Iterator[str], *, on_disk: bool) -> Iterator[_Entry]:
    for header in fields:
        if not header.lstrip().startswith(":"):
            return
        old_mode, new_mode, old_blob, new_blob, status = header.lstrip("\n:").split()
        old_path = path = next(fields)
        if status[0] in "RC":
            path = next(fields)
        yield _Entry(
            path,
            "" if status[0] in "AC" else old_path,
            old_blob if old_mode.startswith("100") and status[0] != "C" else "",
            (_ON_DISK if on_disk else new_blob) if new_mode.startswith("100") else "",
            deleted=status == "D",
        )


class _Reader:
    """Reads changed files. Git is asked for many at once, among those that are `likely` next."""

    def __init__(self, workspace: Workspace, likely: Iterable[_Entry]) -> None:
        self._workspace, self._likely = workspace, list(likely)
        self._positions = {entry: number for number, entry in enumerate(self._likely)}
        self._blobs: dict[str, bytes | str] = {}

    def change(self, entries: list[_Entry], start: str | None, base: str | None = None) -> Change:
        def read(entry: _Entry) -> tuple[str, str]:
            try:
                return self._text(entry, entry.old_blob), self._text(entry, entry.new_blob)
            except InputError as error:
                change.skipped.append(f"not checked: {error}")
                return "", ""

        files = [FileChange(e.path, e.old_path, partial(read, e), e.deleted) for e in entries]
        change = Change(files, start, base)
        return change

    def _text(self, entry: _Entry, blob: str) -> str:
        if blob == _ON_DISK:
            return text_on_disk(self._workspace, entry.path)
        if blob and blob not in self._blobs:
            first = self._positions.get(entry, len(self._likely))
            ahead = [entry, *self._likely[first + 1 : first + _READ_AHEAD]]
            hashes = (each for e in ahead for each in (e.old_blob, e.new_blob))
            self._blobs = _read_blobs(self._workspace, hashes)
        if isinstance(data := self._blobs.get(blob, b""), str):
            raise InputError(f"{entry.path}: {data}")
        return _text_or_nothing(data)


def _change(
    workspace: Workspace, entries: list[_Entry], start: str | None, base: str | None = None
) -> Change:
    return _Reader(workspace, entries).change(entries, start, base)


def text_on_disk(workspace: Workspace, path: str) -> str:
    """Return a file's text, or nothing for a binary file, a link or a missing one."""
    file = workspace.root / path
    try:
        status = os.lstat(file)
        if not (stat.S_ISREG(status.st_mode) and workspace.contains(file)):
            return ""
        if status.st_size > MAX_FILE:
            with file.open("rb") as stream:
                if b"\0" in stream.read(8000):
                    return ""
            raise InputError(f"{path}: {_TOO_LARGE}")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check its permissions") from error
    return _text_or_nothing(read_bytes(file, name=path, limit=MAX_FILE))


def _text_or_nothing(data: bytes) -> str:
    try:
        return decode(data, "")
    except InputError:
        return ""


def _read_blobs(workspace: Workspace, hashes: Iterable[str]) -> dict[str, bytes | str]:
    """Return each blob's content, or the reason why it was not read."""

    def ask(option: str, wanted: Sequence[str]) -> io.BytesIO:
        stdin = "".join(f"{each}\n" for each in wanted).encode()
        return io.BytesIO(workspace.git_bytes("cat-file", option, stdin=stdin, check=False))

    missing = "this partial clone lacks its content; run the same `git diff`, which fetches it"
    found: dict[str, bytes | str] = {h: missing for h in hashes if h and h != _ON_DISK}
    sizes = {
        row[0].decode(): int(row[2])
        for row in map(bytes.split, ask("--batch-check", [*found]))
        if row[2:]
    }
    found |= {blob: _TOO_LARGE for blob, size in sizes.items() if size > MAX_FILE}
    output = ask("--batch", [blob for blob, size in sizes.items() if size <= MAX_FILE])
    while len(header := output.readline().split()) == 3:
        found[header[0].decode()] = output.read(int(header[2]) + 1)[:-1]
    return found
