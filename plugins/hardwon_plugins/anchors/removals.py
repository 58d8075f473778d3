"""The files that git reports as renamed or deleted, whether committed or not."""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Git = Callable[..., str]

MAX_COMMITS = 1000
_MAX_UNTRACKED = 500
_MAX_COMPARED_SIZE = 8 * 1024 * 1024
_MAX_EXCLUDED = 100
_LOG = ("log", "--format=commit %H", "--no-show-signature")
_DIFF_OPTIONS = ("--raw", "--no-abbrev", "-z", "-l1000", "--diff-filter=RD")


class Removals(NamedTuple):
    """Renamed and deleted paths. `paths` is one NUL-separated string, which is fast to load."""

    renames: dict[str, str]
    paths: str

    def followed_by(self, later: "Removals") -> "Removals":
        gone = set(later.paths.split("\0"))
        kept = {old: new for old, new in self.renames.items() if old not in gone}
        return Removals(kept | later.renames, self.paths + later.paths)


_NO_REMOVALS = Removals({}, "")


class RemovalLog(NamedTuple):
    """The removals committed up to `head`, and the uncommitted ones since.

    Attributes:
        partial: Whether there are older commits that could not be read.
    """

    head: str = ""
    partial: bool = False
    committed: Removals = _NO_REMOVALS
    pending: Removals = _NO_REMOVALS

    @classmethod
    def from_json(cls, fields: list[Any]) -> "RemovalLog":
        return cls(fields[0], fields[1], Removals(*fields[2]), Removals(*fields[3]))

    @property
    def renames(self) -> dict[str, str]:
        return self.committed.renames | self.pending.renames

    def paths_containing(self, text: str) -> list[str]:
        """Return the renamed or deleted paths that contain this text."""
        paths = self.committed.paths + self.pending.paths
        return [p for p in paths.split("\0") if p and text in p] if text in paths else []

    def former_names(self, files: Iterable[str]) -> list[str]:
        """Return the earlier names of `files`, through any number of renames."""
        pairs = self.renames.items()
        return sorted(former_names(files, lambda names: (p for p in pairs if p[1] in names)))

    def current_name(self, path: str, root: str) -> str | None:
        """Return the name that a missing file has now, through any number of renames."""
        renames = ChainMap(self.pending.renames, self.committed.renames)
        seen = set()
        while path in renames and path not in seen:
            seen.add(path)
            if os.path.lexists(os.path.join(root, path := renames[path])):
                return path
        return None


def former_names(
    files: Iterable[str], renames_to: Callable[[set[str]], Iterable[tuple[str, str]]]
) -> dict[str, str]:
    """Map each earlier name of these files to the name that the file has now.

    `renames_to(paths)` returns the `(old, new)` pairs whose new name is one of `paths`.
    """
    current = {path: path for path in files}
    latest = set(current)
    while latest:
        older = {old: current[new] for old, new in renames_to(latest) if old not in current}
        current |= older
        latest = set(older)
    return {old: new for old, new in current.items() if old != new}


def read_committed(git: Git, known: RemovalLog, *, shallow: bool) -> RemovalLog:
    """Return the removals up to HEAD, reading only the commits that are newer than `known`."""
    head = git("rev-parse", "--verify", "--quiet", "HEAD").strip()
    if head == known.head:
        return known
    if not head:
        return RemovalLog()
    log = (*_LOG, "--reverse", f"-{MAX_COMMITS}")
    if known.head and git("merge-base", known.head, head).strip() == known.head:
        newer = _find_removals(git, *log, f"{known.head}..{head}")[0]
        return RemovalLog(head, known.partial, known.committed.followed_by(newer))
    partial = shallow or "true" in git("config", "--get-regexp", r"^remote\..*\.promisor$")
    partial = partial or bool(git("rev-list", "-1", f"--skip={MAX_COMMITS}", head, "--"))
    return RemovalLog(head, partial, _find_removals(git, *log, head)[0])


def read_pending(git: Git, head: str, readable: Callable[[str], bool]) -> Removals:
    """Return the uncommitted removals. A file moved without git is recognised by its hash."""
    removals, deleted = _find_removals(git, "diff", head) if head else _parse("")
    if deleted:
        names = git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        kinds = {path.rpartition(".")[2] for path in deleted}
        names = [name for name in names if name.rpartition(".")[2] in kinds and "\n" not in name]
        names = list(filter(readable, names[:_MAX_UNTRACKED]))
        hashes = git("hash-object", "--stdin-paths", stdin="\n".join(names)).split()
        for old, blob in deleted.items():
            same = [name for name, hash in zip(names, hashes, strict=False) if hash == blob]
            if len(same) > 1:
                same = [name for name in same if os.path.basename(name) == os.path.basename(old)]
            if len(same) == 1:
                removals.renames[old] = same[0]
    return removals


def _find_removals(git: Git, *command: str) -> tuple[Removals, dict[str, str]]:
    """Run `git log` or `git diff`, and return what `_parse` does.

    To follow a file that was also edited, git holds both versions in memory. So a first run finds
    the exact renames, and a second compares the deleted files that are not huge.
    """
    raw = git(*command, *_DIFF_OPTIONS, "--find-renames=100%", "--")
    exact, deleted = _parse(raw)
    if not deleted:
        return exact, deleted
    sizes = git("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(deleted.values()))
    measured = zip(deleted, sizes.splitlines(), strict=False)
    huge = [path for path, size in measured if size.isdigit() and int(size) > _MAX_COMPARED_SIZE]
    excluded = [f":(exclude,literal){path}" for path in huge[:_MAX_EXCLUDED]]
    if commits := re.findall(r"(?:^|\0)\n?commit ([0-9a-f]{40,64})(?=\0)", raw):
        command = (*_LOG, "--no-walk=unsorted", "--stdin")
    options = (*_DIFF_OPTIONS, "--find-renames", "--", *excluded)
    raw = git("--no-literal-pathspecs", *command, *options, stdin="\n".join(commits))
    if not raw:  # Only huge files were removed, or a partial clone lacks the old contents.
        return exact, deleted
    similar, others = _parse(raw)
    passed_over = Removals({}, "".join(f"{path}\0" for path in huge))
    return similar.followed_by(passed_over), others | {path: deleted[path] for path in huge}


def _parse(raw: str) -> tuple[Removals, dict[str, str]]:
    """Parse git's raw output, oldest first. Also return the last blob of each deleted file."""
    renames: dict[str, str] = {}
    deleted: dict[str, str] = {}
    fields = iter(raw.split("\0"))
    for header in fields:
        if len(words := header.split()) != 5:
            continue
        old = next(fields, "")
        renames.pop(old, None)
        if words[4].startswith("R"):
            renames[old] = next(fields, "")
        else:
            deleted[old] = words[2]
    return Removals(renames, "".join(f"{path}\0" for path in {**renames, **deleted})), deleted
