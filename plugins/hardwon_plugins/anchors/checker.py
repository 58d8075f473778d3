"""Checking a record's anchors and file patterns, with results cached until the files change."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from hardwon import Record
from hardwon.kernel import SHARED, Freshness
from hardwon.plugin import Warn, anchor_path, matches, pattern_roots
from hardwon_plugins import anchors
from hardwon_plugins.anchors.cache import Cache
from hardwon_plugins.anchors.findings import Finding, OutOfTimeError, overall_freshness

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon_plugins.anchors import RemovalLog, WorkingTree

CheckResult = tuple[Finding, list[str]]


class Checker:
    """Checks records against one working tree. Call `check` and `working_tree` inside `batch`."""

    def __init__(self, kernel: Kernel) -> None:
        workspace, timeout = kernel.workspace, kernel.timeout
        self._workspace = workspace
        self._root = str(workspace.root)
        self._cache = Cache(workspace.cache / "freshness", workspace.root)
        names = ("HEAD", "index", "logs/HEAD") if workspace.git_dir else ()
        self._git_files = [f"{workspace.git_dir}/{name}" for name in names]
        self._budget = timeout / 2 if timeout else None
        self._deadline: float | None = None
        self._thorough = False
        self._last_used = float("-inf")
        self._tree: WorkingTree | None = None
        self._tree_version = (0, 0)
        self._lock = threading.RLock()

    def with_fingerprints(self, record: Record, warn: Warn) -> Record:
        """Return the record with a fingerprint for each of its anchors, and for nothing else."""
        with self.batch():
            for pattern in record.files:
                self.record_existing_path(pattern)
            if not (record.anchors or record.fingerprints):
                return record
            return anchors.add_fingerprints(record, self.working_tree(), warn)

    def freshness(self, record: Record) -> Freshness:
        """Return whether the record's code is fresh, moved, changed or gone. Fast, for hooks."""
        if not (record.anchors or record.files):
            return "fresh"
        with self.batch():
            freshness = overall_freshness(*self.check(record))
            self.save()
        return freshness

    def former_names(self, files: Sequence[str]) -> dict[str, str]:
        """Map each earlier name of these files to the name that the file has now."""
        with self.batch(restart=True):
            if not files:
                return {}
            log = self.removals(files)
            self.save()
        missing = (old for old in log.former_names(files) if not self._exists(old))
        renames = ((old, log.current_name(old, self._root)) for old in missing)
        wanted = set(files)
        return {old: new for old, new in renames if new and new in wanted}

    @contextlib.contextmanager
    def batch(self, *, restart: bool = False, thorough: bool = False) -> Iterator[Checker]:
        """Hold the lock. Batches close in time share a deadline and file listing, unless `restart`.

        A `thorough` batch has no deadline, and trusts a cached finding only if it is fresh.
        """
        with self._lock:
            now = time.monotonic()
            if restart or thorough or now - self._last_used > 0.25:
                self._tree = None
                self._deadline = now + self._budget if self._budget and not thorough else None
            self._thorough = thorough
            try:
                yield self
            finally:
                self._last_used = float("-inf") if thorough else time.monotonic()

    def save(self) -> None:
        """Write the cached findings to disk, for other processes to use."""
        with self._lock:
            self._cache.save()

    close = save

    def check(self, record: Record) -> tuple[list[Finding], list[Finding]]:
        """Return the findings for a record's anchors, and those for its file patterns."""
        if record.tier == "personal" or record.provider == SHARED:
            return [], []  # These may be about another repository.
        found = [self._check_anchor(a, record.fingerprints.get(a)) for a in record.anchors]
        return found, [self._check_pattern(p) for p in record.files if not p.startswith("!")]

    def record_existing_path(self, pattern: str) -> None:
        """Remember that a pattern's path exists, since git cannot know before it is committed."""
        for root in pattern_roots(pattern if "/" in pattern or "*" in pattern else f"/{pattern}"):
            if root and self._exists(root):
                self._cache.put(pattern, f"seen\0{pattern}", root)

    def working_tree(self, paths: Sequence[str] = ()) -> WorkingTree:
        """Return a view of the working tree that is newer than the last change to `paths`."""
        if self._tree is None or self._changed_since(*self._tree_version, paths):
            self._tree_version = (self._cache.checksum(self._git_files), time.time_ns())
            self._tree = anchors.WorkingTree(self._workspace, self._deadline, self.removals)
        return self._tree

    def removals(self, paths: Sequence[str]) -> RemovalLog:
        """Return git's renames and deletions, read again if the folders of `paths` changed."""
        if not self._git_files:
            return anchors.RemovalLog()
        checksum, when, timed_out, fields = self._cache.get("", "history") or (None, 0, False, None)
        log = anchors.RemovalLog.from_json(fields) if fields else anchors.RemovalLog()
        folders = [os.path.dirname(path) for path in paths]
        retry = timed_out and not self._deadline
        outdated = self._thorough and when < self._tree_version[1]
        if retry or outdated or self._changed_since(checksum, when, folders):
            tree = self.working_tree(folders)
            checksum, when, timed_out = self._cache.checksum(self._git_files), time.time_ns(), False
            try:
                log = tree.read_removals(log)
            except OutOfTimeError:
                timed_out = True
            self._cache.put("", "history", (checksum, when, timed_out, log))
        return log

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._root, path))

    def _changed_since(self, checksum: int | None, when: int, paths: Sequence[str]) -> bool:
        """Return whether git's state differs from `checksum`, or a path changed after `when`."""
        if checksum != self._cache.checksum(self._git_files):
            return True
        for path in set(paths):
            while path and not self._exists(path):
                path = path.rpartition("/")[0]
            with contextlib.suppress(OSError):
                status = os.lstat(os.path.join(self._root, path))
                if (status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns) > when:
                    return True
        return False

    def _check_anchor(self, anchor: str, fingerprint: str | None) -> Finding:
        def check(tree: WorkingTree) -> CheckResult:
            return anchors.check_anchor(anchor, fingerprint, tree, with_diff=self._thorough)

        return self._cached(anchor, f"{anchor}\0{fingerprint}", anchor_path(anchor), check)

    def _check_pattern(self, pattern: str) -> Finding:
        if os.path.isfile(os.path.join(self._root, pattern.lstrip("/"))):
            return Finding(pattern)
        if not (self._thorough or self._once_matched(pattern)):
            return Finding(pattern)

        def check(tree: WorkingTree) -> CheckResult:
            return anchors.check_pattern(pattern, tree, lambda: self._once_matched(pattern))

        return self._cached(pattern, pattern, min(pattern_roots(pattern), default=""), check)

    def _once_matched(self, pattern: str) -> bool:
        """Return whether a pattern may have had files. One that never had any is not stale."""
        roots = pattern_roots(pattern)
        log = self.removals([f"{root}/" for root in roots])
        literal = max(pattern.partition("{")[0].replace("/", "*").split("*"), key=len)
        if any(matches(pattern, path) for path in log.paths_containing(literal)):
            return True
        seen = self._cache.get(pattern, f"seen\0{pattern}")
        known = [seen] if seen else roots if log.partial else []
        return bool(known) and not any(map(self._exists, known))

    def _cached(
        self, place: str, key: str, path: str, check: Callable[[WorkingTree], CheckResult]
    ) -> Finding:
        """Return the cached finding if its watched paths are unchanged, or else run `check`."""
        watched = [path]
        if entry := self._cache.get(path, key):
            watched, checksum, timed_out, fields = entry
            finding = Finding(place, *fields)
            usable = not self._thorough or finding == Finding(place)
            retry = timed_out and not self._deadline
            if usable and not retry and checksum == self._cache.checksum(watched):
                return finding
        before, started = self._cache.checksum([path]), time.monotonic()
        if self._deadline and started > self._deadline:
            return Finding(place, *entry[3]) if entry else Finding(place)
        try:
            finding, watched = check(self.working_tree([] if self._thorough else watched))
            timed_out = False
        except OutOfTimeError as error:
            # Cache the guess too, or a file that is too slow would delay every hook.
            finding, watched, timed_out = Finding(place, error.guess), [path], True
        if finding.freshness == "gone":
            watched += self._git_files
        if before == self._cache.checksum([path]):
            checksum = self._cache.checksum(watched)
            self._cache.put(path, key, (watched, checksum, timed_out, finding[1:4]))
        return finding
