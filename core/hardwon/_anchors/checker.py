"""Findings for a record, from the cache for as long as the files behind them stay the same."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from hardwon._anchors.cache import Cache
from hardwon._anchors.findings import Finding, OutOfTimeError, overall
from hardwon._anchors.removals import History
from hardwon._base.errors import Warn
from hardwon._model.matching import anchor_path, matches, pattern_roots
from hardwon._model.record import Record
from hardwon._model.results import Freshness

if TYPE_CHECKING:
    from hardwon._anchors.working_tree import WorkingTree
    from hardwon._system.workspace import Workspace

Judged = tuple[Finding, list[str]]


class Checker:
    """One store's view of the work tree. Use it only inside `batch`."""

    def __init__(self, workspace: Workspace, timeout: float | None = None) -> None:
        self._workspace = workspace
        self._root = str(workspace.root)
        self._cache = Cache(workspace.cache / "freshness", workspace.root)
        names = ("HEAD", "index", "logs/HEAD") if workspace.git_dir else ()
        self._git_files = [f"{workspace.git_dir}/{name}" for name in names]
        self._allowance = timeout / 2 if timeout else None
        self._deadline: float | None = None
        self._thorough = False
        self._last_used = float("-inf")
        self._tree: WorkingTree | None = None
        self._surveyed = (0, 0)
        self._lock = threading.RLock()

    def with_fingerprints(self, record: Record, warn: Warn) -> Record:
        """Return the record with a fingerprint for each of its anchors, and for nothing else."""
        with self.batch():
            for pattern in record.files:
                self.record_existing_path(pattern)
            if not (record.anchors or record.fingerprints):
                return record
            from hardwon._anchors.stamp import stamped

            return stamped(record, self.working_tree(), warn)

    def freshness(self, record: Record) -> Freshness:
        """Return whether the record's code is fresh, moved, changed or gone. Fast, for hooks."""
        if not (record.anchors or record.files):
            return "fresh"
        with self.batch():
            freshness = overall(*self.check(record))
            self.save()
        return freshness

    def former_names(self, files: Sequence[str]) -> dict[str, str]:
        """Map each earlier name of these files to the name that the file has now."""
        with self.batch(restart=True):
            if not files:
                return {}
            history = self.history(files)
            self.save()
        followed = {old: history.follow(old, self._root) for old in history.leading_to(files)}
        return {
            old: new
            for old, new in followed.items()
            if new and new in files and not os.path.lexists(os.path.join(self._root, old))
        }

    @contextlib.contextmanager
    def batch(self, *, restart: bool = False, thorough: bool = False) -> Iterator[Checker]:
        """Calls in quick succession share one deadline and one tree, unless they start `restart`.

        A `thorough` one has no deadline, and takes from the cache only that code is in its place.
        """
        with self._lock:
            now = time.monotonic()
            if restart or thorough or now - self._last_used > 0.25:
                self._tree = None
                self._deadline = now + self._allowance if self._allowance and not thorough else None
            self._thorough = thorough
            try:
                yield self
            finally:
                self._last_used = float("-inf") if thorough else time.monotonic()

    def save(self) -> None:
        """Keep what was found, for other processes."""
        with self._lock:
            self._cache.save()

    close = save

    def check(self, record: Record) -> tuple[list[Finding], list[Finding]]:
        """The findings for a record's anchors, and for its file patterns."""
        if record.tier == "personal":
            return [], []  # It applies in every repository, and may be about another.
        anchors = [self._anchor(each, record.fingerprints.get(each)) for each in record.anchors]
        return anchors, [self._scope(each) for each in record.files if not each.startswith("!")]

    def record_existing_path(self, pattern: str) -> None:
        """Note that a pattern's file or folder exists, which git cannot tell until a commit."""
        for root in pattern_roots(pattern if "/" in pattern or "*" in pattern else f"/{pattern}"):
            if root and os.path.lexists(os.path.join(self._root, root)):
                self._cache.put(pattern, f"seen\0{pattern}", root)

    def working_tree(self, paths: Sequence[str] = ()) -> WorkingTree:
        """The work tree, as it has stood at least since `paths` last changed."""
        from hardwon._anchors.working_tree import WorkingTree

        if self._tree is None or self._disturbed(*self._surveyed, paths):
            self._surveyed = (self._cache.stamp(self._git_files), time.time_ns())
            self._tree = WorkingTree(self._workspace, self._deadline, self.history)
        return self._tree

    def history(self, paths: Sequence[str]) -> History:
        """What git has seen go, as of the last time that the folders of `paths` changed."""
        if not self._git_files:
            return History()
        stamp, when, hurried, fields = self._cache.get("", "history") or (None, 0, False, None)
        history = History.from_json(fields) if fields else History()
        folders = [os.path.dirname(path) for path in paths]
        redo = (hurried and not self._deadline) or (self._thorough and when < self._surveyed[1])
        if redo or self._disturbed(stamp, when, folders):
            tree = self.working_tree(folders)
            stamp, when, hurried = self._cache.stamp(self._git_files), time.time_ns(), False
            try:
                history = tree.read_history(history)
            except OutOfTimeError:
                hurried = True
            self._cache.put("", "history", (stamp, when, hurried, history))
        return history

    def _disturbed(self, stamp: int | None, when: int, paths: Sequence[str]) -> bool:
        if stamp != self._cache.stamp(self._git_files):
            return True
        for path in set(paths):
            while path and not os.path.lexists(os.path.join(self._root, path)):
                path = path.rpartition("/")[0]
            with contextlib.suppress(OSError):
                status = os.lstat(os.path.join(self._root, path))
                if (status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns) > when:
                    return True
        return False

    def _anchor(self, anchor: str, fingerprint: str | None) -> Finding:
        def judge(tree: WorkingTree) -> Judged:
            from hardwon._anchors.judge import judge_anchor

            return judge_anchor(anchor, fingerprint, tree, explain=self._thorough)

        return self._cached(anchor, f"{anchor}\0{fingerprint}", anchor_path(anchor), judge)

    def _scope(self, pattern: str) -> Finding:
        path = pattern.lstrip("/")
        if os.path.isfile(os.path.join(self._root, path)):
            return Finding(pattern)
        if not (self._thorough or self._once_matched(pattern)):
            return Finding(pattern)

        def judge(tree: WorkingTree) -> Judged:
            from hardwon._anchors.scopes import judge_scope

            return judge_scope(pattern, tree, lambda: self._once_matched(pattern))

        return self._cached(pattern, pattern, min(pattern_roots(pattern), default=""), judge)

    def _once_matched(self, pattern: str) -> bool:
        """Whether a pattern may have lost its files. One that never had any is not stale."""
        roots = pattern_roots(pattern)
        history = self.history([f"{root}/" for root in roots])
        literal = max(pattern.partition("{")[0].replace("/", "*").split("*"), key=len)
        if any(matches(pattern, path) for path in history.removed(literal)):
            return True
        seen = self._cache.get(pattern, f"seen\0{pattern}")
        known = [seen] if seen else roots if history.partial else []
        return bool(known) and not any(os.path.lexists(os.path.join(self._root, r)) for r in known)

    def _cached(
        self, place: str, key: str, path: str, judge: Callable[[WorkingTree], Judged]
    ) -> Finding:
        watched = [path]
        if entry := self._cache.get(path, key):
            watched, stamp, hurried, fields = entry
            finding = Finding(place, *fields)
            usable = finding == Finding(place) if self._thorough else True
            if usable and (self._deadline or not hurried) and stamp == self._cache.stamp(watched):
                return finding
        before, started = self._cache.stamp([path]), time.monotonic()
        if self._deadline and started > self._deadline:
            return Finding(place, *entry[3]) if entry else Finding(place)
        try:
            finding, watched = judge(self.working_tree([] if self._thorough else watched))
            hurried = False
        except OutOfTimeError as late:
            # Kept too, or a file that is too slow for one hook would hold up every one.
            finding, watched, hurried = Finding(place, late.guess), [path], True
        if finding.freshness == "gone":
            watched += self._git_files
        if before == self._cache.stamp([path]):
            self._cache.put(path, key, (watched, self._cache.stamp(watched), hurried, finding[1:4]))
        return finding
