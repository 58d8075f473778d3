"""Reading a change from git. Whole files are compared, so no attribute can hide a line."""

import contextlib
import os
import stat
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property, partial

from hardwon._base.errors import GitError, InputError
from hardwon._base.text import decode
from hardwon._change.filters import as_checked_out, as_committed, converted_files
from hardwon._change.listing import (
    ON_DISK,
    Entry,
    commit_entries,
    entries_by_commit,
    paths_between,
    pending_entries,
    range_entries,
)
from hardwon._change.merging import Side, sides_in_progress, taken_over, without_side
from hardwon._change.model import Change, FileChange, Texts
from hardwon._model.matching import matches
from hardwon._system import questions as git
from hardwon._system.files import MEGABYTE, read_bytes
from hardwon._system.objects import blob_sizes, read_blobs, read_objects
from hardwon._system.workspace import Workspace

MAX_FILE = 4 * MEGABYTE
_READ_AHEAD = 64
_SAMPLE = 8000
_NOT_FETCHED = "this partial clone lacks its content; run the same `git diff`, which fetches it"


def pending_change(
    workspace: Workspace,
    start: str | None,
    base: str | None = None,
    *,
    staged: bool = False,
    under: Sequence[str] = (),
    limit: int = MAX_FILE,
    sides: Sequence[Side] = (),
    names_only: bool = False,
) -> Change:
    """Return what this work brings since `start`: to git's index if `staged`, or to the disk.

    That leaves out the work of `sides` and, without a `base`, what git is merging or replaying.
    With `names_only`, git reads no file to find renames, and files in submodules are named.
    """

    def since(commit: str | None) -> Change:
        entries = pending_entries(workspace, commit, under, staged=staged, names_only=names_only)
        return Reader(workspace, entries, limit).change(entries, commit, base)

    def part(whole: Change, paths: Container[str]) -> Change:
        files = [file for file in whole.files if file.path in paths or file.old_path in paths]
        return Change(files, whole.start)

    change, in_progress = since(start), sides_in_progress(workspace)
    change.workspace = workspace
    if base:  # Then `start` may be a commit that is being merged, whose fixes HEAD lacks.
        change.parents += [(change, "HEAD")] if in_progress else []
        return change
    whole = Change(change.files, start)
    for side in dict.fromkeys([*sides, *in_progress]):
        if not git.resolve(workspace, side.commit):
            continue
        fork = workspace.git("merge-base", start or "HEAD", side.commit, check=False).strip()
        theirs = paths_between(workspace, side.since or fork, side.commit)
        other = since(side.commit)
        touched = {path: is_new and not side.since for path, is_new in theirs.items()}
        ancestor = partial(_ancestor_text, workspace, start or "HEAD", side)
        change.files = list(without_side(change.files, other, touched, ancestor))
        if start:
            change.parents += [(part(whole, paths_between(workspace, fork, start)), side.commit)]
            change.parents += [] if side.since else [(part(other, theirs), start)]
    return change


def _ancestor_text(workspace: Workspace, ours: str, side: Side, *names: str) -> str:
    fork = side.since or workspace.git("merge-base", ours, side.commit, check=False).strip()
    found = read_blobs(workspace, fork, names) if fork else {}
    return _text_or_nothing(next(iter(found.values()), b""))


def commit_change(workspace: Workspace, commit: str, *, reverse: bool = False) -> Change:
    """Return what a commit changed from its first parent or, with `reverse`, the opposite."""
    entries = commit_entries(workspace, commit, reverse=reverse)
    return Reader(workspace, entries).change(entries, commit)


def range_change(workspace: Workspace, base: str, tip: str) -> Change:
    """Return what the commit `tip` has changed since its merge base with `base`."""
    start, entries = range_entries(workspace, base, tip)
    return Reader(workspace, entries).change(entries, start, base)


def commit_changes(
    workspace: Workspace, commits: Sequence[str], in_scope: Callable[[str], bool]
) -> Iterator[tuple[str, Change]]:
    """Yield each commit with what it changed. The files that are `in_scope` are read ahead."""
    listed = entries_by_commit(workspace, commits)
    reader = Reader(workspace, (e for each in listed.values() for e in each if in_scope(e.path)))
    for commit, entries in listed.items():
        change = reader.change(entries, commit)
        change.is_committed = partial(_existed_before, workspace, commit, entries)
        yield commit, change


def _existed_before(workspace: Workspace, commit: str, entries: list[Entry], path: str) -> bool:
    if any(entry.old_path == path for entry in entries):
        return True
    listed = workspace.git("ls-tree", "-r", "-z", "--name-only", f"{commit}^", check=False)
    return any(matches(path, each) for each in listed.split("\0"))


def edited_files(workspace: Workspace, paths: Sequence[str]) -> Change:
    """Return the edits since HEAD to these committed files. For a hook, git runs only once."""
    files = []
    for path, data in read_blobs(workspace, "HEAD", paths).items():
        with contextlib.suppress(InputError, OSError):
            texts = decode(data, path), _text_on_disk(workspace, path, MEGABYTE)
            is_text = texts[1] or not os.path.getsize(workspace.root / path)
            if is_text and texts[0] != texts[1]:
                files.append(FileChange(path, path, partial(lambda both: both, texts)))
    return Change(files)


def planned_change(
    workspace: Workspace,
    edits: Iterable[tuple[str | None, str | None, Callable[[str], str] | None]],
) -> Change:
    """Return what a tool is about to do. Each edit is an old path, a new one, and a function."""

    def read(path: str, apply: Callable[[str], str] | None) -> Texts:
        try:
            before, problem = _text_on_disk(workspace, path, MAX_FILE), ""
        except InputError as error:
            before, problem = "", str(error)  # The edit's own text can still be judged.
        after = apply(before).replace("\r\n", "\n") if apply else ""
        for commit in commits if sides and after else ():
            for data in read_blobs(workspace, commit, [path]).values():
                ancestor = partial(_ancestor_text, workspace, "HEAD", sides[0], path)
                before = taken_over(before, _text_or_nothing(data), after, ancestor)
        return before, after, problem

    def is_committed(path: str) -> bool:
        return workspace.git_dir is None or any(git.has_path(workspace, c, path) for c in commits)

    def a_side_deleted(path: str) -> bool:
        conflict = workspace.git("ls-files", "--unmerged", "-z", "--", path) if sides else ""
        stages = {row.partition("\t")[0][-1:] for row in conflict.split("\0")}
        return "1" in stages and not {"2", "3"} <= stages

    sides, files = sides_in_progress(workspace), []
    commits = ["HEAD", *(side.commit for side in sides)]
    for old, new, apply in edits:
        deleted = apply is None or new is None
        if old and not (deleted and a_side_deleted(old)):
            old_path = old if os.path.lexists(workspace.root / old) else ""
            files.append(FileChange(new or old, old_path, partial(read, old, apply), deleted))
    return Change(files, is_committed=is_committed, workspace=workspace)


def present_code(workspace: Workspace) -> Change:
    """Return a change that adds every file as it is today."""
    paths = git.list_files(workspace, "cached", "others") or workspace.files()
    entries = list(map(Entry, sorted(set(paths))))
    return Reader(workspace, entries).change(entries, None)


class Reader:
    """Reads changed files. Git is asked for many at once, among those that are `likely` next."""

    def __init__(
        self, workspace: Workspace, likely: Iterable[Entry], limit: int = MAX_FILE
    ) -> None:
        self._workspace, self._likely, self._limit = workspace, list(likely), limit
        self._positions = {entry: number for number, entry in enumerate(self._likely)}
        self._blobs: dict[str, bytes | str] = {}  # The content, or why it was not read.

    def change(self, entries: list[Entry], start: str | None, base: str | None = None) -> Change:
        def read(entry: Entry) -> Texts:
            try:
                texts = self._text(entry, entry.old_blob), self._text(entry, entry.new_blob)
                return self._alike(entry, *texts) if entry.path in self._converted else texts
            except InputError as error:
                return "", "", str(error)

        files = [
            FileChange(e.path, e.old_path, partial(read, e), e.deleted, is_submodule=e.is_submodule)
            for e in entries
        ]
        return Change(files, start, base)

    @cached_property
    def _converted(self) -> dict[str, str]:
        stored = (e.path for e in self._likely if e.old_blob or e.new_blob != ON_DISK)
        return converted_files(self._workspace, stored)

    def _alike(self, entry: Entry, before: str, after: str) -> Texts:
        """Return a converted file's texts as people edit them, or else as git stores them."""

        def smudged(blob: str) -> str:
            return _text_or_nothing(as_checked_out(self._workspace, entry.path, blob))

        if (driver := self._converted[entry.path]) == "lfs":
            return "", ""  # It counts as binary, since its old content may be on a server.
        try:
            old = smudged(entry.old_blob) if driver else before
            if entry.new_blob != ON_DISK:
                after = smudged(entry.new_blob) if driver else after
            elif old == before:
                after = _text_or_nothing(as_committed(self._workspace, entry.path))
        except GitError as error:
            raise InputError(f"{entry.path}: {error}; repair its filter in git's config") from error
        return old, after

    def _text(self, entry: Entry, blob: str) -> str:
        if blob == ON_DISK:
            return _text_on_disk(self._workspace, entry.path, self._limit)
        if blob and blob not in self._blobs:
            first = self._positions.get(entry, len(self._likely))
            ahead = [entry, *self._likely[first + 1 : first + _READ_AHEAD]]
            hashes = {each for e in ahead for each in (e.old_blob, e.new_blob)}
            self._blobs = self._read_blobs(hashes - {"", ON_DISK})
        if isinstance(data := self._blobs.get(blob, b""), str):
            raise InputError(f"{entry.path}: {data}")
        return _text_or_nothing(data)

    def _read_blobs(self, hashes: set[str]) -> dict[str, bytes | str]:
        sizes = blob_sizes(self._workspace, hashes)
        small = [blob for blob, size in sizes.items() if size <= self._limit]
        unread = {h: _too_large(self._limit) if h in sizes else _NOT_FETCHED for h in hashes}
        return {**unread, **read_objects(self._workspace.runner.run, small)}


def _text_on_disk(workspace: Workspace, path: str, limit: int) -> str:
    """Return a file's text, or nothing for a binary file, a link or a missing one."""
    file = workspace.root / path
    try:
        status = os.lstat(file)
        if not (stat.S_ISREG(status.st_mode) and workspace.contains(file)):
            return ""
        if status.st_size > limit:
            with file.open("rb") as stream:
                if not _text_or_nothing(stream.read(_SAMPLE)):
                    return ""
            raise InputError(f"{path}: {_too_large(limit)}")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check its permissions") from error
    return _text_or_nothing(read_bytes(file, name=path, limit=limit))


def _text_or_nothing(data: bytes) -> str:
    try:
        return decode(data, "")
    except InputError:
        return ""


def _too_large(limit: int) -> str:
    return f"it is larger than {limit // MEGABYTE} MB; add it to the guard's `exclude`"
