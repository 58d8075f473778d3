"""Following a guard's scope to where its files have moved, so that a move does not turn it off."""

import contextlib
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from hardwon import StoreError, git
from hardwon.kernel import normalize_pattern
from hardwon.plugin import Workspace, anchor_path, matches, write_atomic
from hardwon_plugins.guards.model import Guard

# The folders before a pattern's first wildcard, or the whole of a path without one.
_ROOT = re.compile(r"(!?)/?([^*{]+?)(/[^/]*[*{].*|/?)")
_MAX_MOVES = 5
# The new name of a path that moved as a whole, or else the new name of each of its files.
_Move = tuple[str, dict[str, str]]


def following_moves(workspace: Workspace, guards: list[Guard]) -> list[Guard]:
    """Widen each guard's scope, and what it excludes, to where those files are now."""
    moves = _Moves(workspace)
    for guard in guards:
        anchored = [f"/{anchor_path(anchor)}" for anchor in guard.scope.get("anchors", ())]
        excluded = [f"!{pattern}" for pattern in guard.options.get("exclude", ())]
        files = guard.scope.get("files", ())
        if moved := moves.new_places([*files, *anchored, *excluded]):
            guard.scope = {**guard.scope, "files": [*files, *moved]}
    return guards


class _Moves:
    """Where missing files and folders went. Each commit is searched for a path only once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._file = workspace, workspace.cache / "moved.json"
        self._there: dict[str, bool] = {}
        self._known: dict[str, tuple[str, _Move]] = {}  # With the commit searched up to.
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._known = dict(json.loads(self._file.read_bytes()))

    def new_places(self, patterns: Sequence[str]) -> list[str]:
        """Return, for each pattern whose place is gone, the same pattern at its new place."""
        found = []
        for parts in filter(None, (_ROOT.fullmatch(each) for each in patterns if "/" in each)):
            negation, path, rest = parts.groups()
            for _ in range(_MAX_MOVES):
                if self._is_there(path):
                    break
                pattern = normalize_pattern(f"/{path}{rest}")
                path, files = self._went(path)
                moved = (new for old, new in files.items() if matches(pattern, old))
                found += [normalize_pattern(f"{negation}/{new}") for new in moved]
                if not path:
                    break
                found.append(normalize_pattern(f"{negation}/{path}{rest}"))
        return found

    def _is_there(self, path: str) -> bool:
        """A folder that moved stays behind if it held something ignored, such as `__pycache__`."""
        if path not in self._there:
            place = self._workspace.root / path
            top = next(os.walk(place), None)
            is_bare = top and all(name.startswith(".") for name in top[2])
            tracked = not is_bare or git.has_path(self._workspace, "HEAD", path)
            self._there[path] = tracked and os.path.lexists(place)
        return self._there[path]

    @cached_property
    def _head(self) -> str:
        return git.head(self._workspace)

    def _went(self, path: str) -> _Move:
        searched, move = self._known.get(path, ("", ("", {})))
        if searched != self._head:
            since = ["--ignore-missing", "HEAD", f"^{searched}"] if searched else []
            for last in git.log(self._workspace, "-1", *since, under=[path]):
                renames = self._renames("diff-tree", "-r", "--no-commit-id", last.hash)
                move = self._move(path, renames, before=f"{last.hash}^")
            self._known[path] = self._head, move
            with contextlib.suppress(StoreError):
                write_atomic(self._file, json.dumps(self._known), durable=False)
        staged = self._move(path, self._staged, before="HEAD")
        return staged if any(staged) else move

    @cached_property
    def _staged(self) -> list[str]:
        return self._renames("diff-index", "--cached", "HEAD")

    def _renames(self, command: str, *arguments: str) -> list[str]:
        options = ("-z", "-M", "--diff-filter=R", "--name-status")
        return self._workspace.git(command, *options, *arguments, "--", check=False).split("\0")

    def _move(self, path: str, renames: list[str], before: str) -> _Move:
        """A folder that joins another does not bring that one's own files into the scope."""
        pairs = zip(renames[1::3], renames[2::3], strict=False)
        files = {old: new for old, new in pairs if f"{old}/".startswith(f"{path}/")}
        places = Counter(
            new.removesuffix(old[len(path) :])
            for old, new in files.items()
            if new.endswith(old[len(path) :])
        )
        for place, _ in places.most_common(1):
            if not git.has_path(self._workspace, before, place):
                return place, {}
        return "", files
