"""A repository's records: read from all providers through the index, and written locally."""

import contextlib
import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hardwon._base.errors import (
    GitError,
    InputError,
    NotFoundError,
    UsageError,
    Warn,
    ignore_warning,
)
from hardwon._base.hashes import short_hash
from hardwon._base.value import replace
from hardwon._model.record import LOCAL, RULE_FILES, SHARED, Record
from hardwon._model.redact_config import index_name
from hardwon._plugins.config import Config, load_config
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import Committed
from hardwon._plugins.registry import Registry
from hardwon._store.index import Index
from hardwon._store.indexer import Indexer, Progress
from hardwon._store.old_branch import Borrowed, borrowed_lessons
from hardwon._system.files import retry_while_held, write_atomic

if TYPE_CHECKING:
    from hardwon._store.unindexed import Parsed, Unindexed

T = TypeVar("T")

_WIDEN = "first run `git sparse-checkout add .hardwon`"


class Store:
    """Reads and writes records without checks. `Kernel` applies the rules.

    Attributes:
        timeout: The seconds that one call may spend on indexing, if there is a limit. A store
            with a limit, such as a hook's, never lets git fetch.
    """

    def __init__(self, registry: Registry, progress: Progress, timeout: float | None) -> None:
        self.registry, self.progress, self.timeout = registry, progress, timeout
        self.workspace, self.warn = registry.workspace, registry.warn
        self.workspace.may_fetch = timeout is None
        self._checked_sharing = False
        self._local_scan: Mapping[str, str] = {}  # Empty unless it is newer than the index.
        self._parsed: Parsed = {}
        self._indexers: dict[str, Indexer] = {}
        self._lock = threading.Lock()

    def indexer(self) -> Indexer:
        """Return the indexer of the lessons, for the config as it is now."""
        self.workspace.require_in_place()
        # An index holds what the given providers gave, and what the plugins warned of.
        given = [*(each.name for each in self.registry.given), *self.registry.config.plugins]
        name = index_name(f"index-{short_hash(given, 8)}" if given else "index")
        with self._lock:
            if name not in self._indexers:
                cache = self.workspace.cache
                self._indexers[name] = Indexer(cache, name, self.progress, self.timeout)
            return self._indexers[name]

    def hold_config(self) -> str:
        """If the config cannot be read, let its last committed version hold, and return why.

        From then on reading works, with that warning. Writing does not, as `redact` may be new.
        """
        try:
            load_config(self.workspace)
        except InputError as error:
            from hardwon._store.from_git import configs_until
            from hardwon._system.file_history import FileHistory

            last = next(configs_until(FileHistory(self.workspace, "HEAD")), None)
            held = "its last readable committed version holds" if last else "the defaults hold"
            warning = f"{error}. Until then, {held}"
            self.registry.stand_in = (last or Config())._replace(warnings=[warning])
            return warning
        return ""

    def read(
        self,
        use: Callable[[Index], T],
        warn: Warn | None = None,
        *,
        notice: bool = True,
        only: Callable[[bytes], bool] | None = None,
    ) -> T:
        """Refresh the index, call `use(index)` and return its result. Bad files go to `warn`.

        So does, with `notice`, the fact that an old branch uses the default branch's lessons.
        `only` tells by content which files `use` needs. A store with a time limit reads just
        those, into an index of its own, where it might not finish or would wait for another.
        """
        warn = warn or self.warn
        for warning in self.registry.config.warnings:
            warn(warning)
        if notice:
            self.give_notice(warn)
        providers, self._local_scan = self.providers(warn), {}
        indexer = self.indexer()
        if only and self.timeout:
            from hardwon._store.unindexed import skimmed_index

            indexed = indexer.read(None, warn, Index.versions)
            if skimmed := skimmed_index(self.workspace.root, providers, indexed, only, warn):
                with contextlib.closing(skimmed.db):
                    return use(skimmed)
        problems, result = indexer.read(providers, warn, lambda i: (i.problems(), use(i)))
        for problem in problems:
            warn(problem)
        return result

    def read_after_write(self, use: Callable[[Index, "Unindexed"], T]) -> T:
        """Call `use` with the index as it is, and with the local files that it has yet to take in.

        A refresh would cost a write as much again, so this reuses the write's own listing of the
        files. It refreshes only if there is no such listing, or the index is far behind.
        """
        from hardwon._store.unindexed import Unindexed, unindexed

        scan, local = self._local_scan, self._with_absent_files(self.registry.local, self.warn)

        def use_if_recent(index: Index) -> list[T]:
            changes = unindexed(index, local, scan, self._parsed)
            return [] if changes is None else [use(index, changes)]

        listed = scan and not self.borrowed()  # The listing lacks an old branch's borrowed files.
        if listed and (results := self.indexer().read(None, ignore_warning, use_if_recent)):
            return results[0]
        return self.read(lambda index: use(index, Unindexed()), ignore_warning)

    def providers(self, warn: Warn, *, disabled: bool = False) -> list[ProviderHandle]:
        """Return the providers of lessons. A sparse checkout or an old branch adds files in git."""
        providers, borrowed = self.registry.lesson_providers(disabled=disabled), self.borrowed()
        return [self._with_absent_files(provider, warn, borrowed) for provider in providers]

    def borrowed(self) -> Borrowed | None:
        """Return the default branch's store, if this branch is older than that."""
        self.workspace.require_in_place()
        return borrowed_lessons(self.workspace)

    def give_notice(self, warn: Warn) -> None:
        """Warn if this is an old branch. A hook would log that, so its session says it instead."""
        if self.timeout is None and (borrowed := self.borrowed()):
            warn(borrowed.notice)

    @property
    def areas(self) -> Mapping[str, Sequence[str]]:
        """The config's areas, over those that an old branch takes from the default branch."""
        areas, borrowed = self.registry.config.areas, self.borrowed()
        return {**borrowed.areas, **areas} if borrowed else areas

    def _with_absent_files(
        self, live: ProviderHandle, warn: Warn, borrowed: Borrowed | None = None
    ) -> ProviderHandle:
        if not (borrowed or self.workspace.is_sparse):
            return live
        from hardwon._store.from_git import with_absent_files

        return with_absent_files(live, self.workspace, borrowed.files if borrowed else {}, warn)

    def unreadable(self) -> list[str]:
        """Return the problem with each file of the repository's stores that a check must fail."""
        problems, loaded = self.read(lambda index: (index.keyed_problems(), index.loaded_keys()))
        own = {
            p.name for p in self.registry.lesson_providers() if isinstance(p.instance, Committed)
        }
        unmerged = self._unmerged(problems)
        return [
            message
            for provider, key, message in problems
            if provider in own and ((provider, key) not in loaded or key in unmerged)
        ]

    def mergeable(self) -> list[Record]:
        """Return the records whose files hold conflict markers, but whose two sides agree."""
        keys = list(self._unmerged(self.read(Index.keyed_problems, ignore_warning)))
        return self.read(
            lambda index: [*index.load(index.rows(LOCAL, keys)).values()], ignore_warning
        )

    def _unmerged(self, problems: list[tuple[str, str, str]]) -> set[str]:
        local = self.registry.local.instance
        return {key for name, key, _ in problems if name == LOCAL and local.has_conflict(key)}

    def records(self, warn: Warn | None = None) -> list[Record]:
        """Return every record of every status, sorted by id."""
        return self.read(lambda index: index.records(), warn)

    def find(self, id: str) -> Record:
        """Return the record with this id, or the only one whose id starts with it.

        A copy from another repository is also found by the id that it has there.
        """

        def search(index: Index) -> list[Record]:
            return index.starting_with(id) or index.copies_starting_with(id)

        found = self.read(search) if id.strip() else []
        exact = [record for record in found if record.id == id]
        if exact or len(found) == 1:
            return (exact or found)[0]
        if not found:
            raise NotFoundError(f'no record has the id "{id}"; `hardwon list` shows them all')
        some = ", ".join(record.id for record in found[:5])
        raise NotFoundError(f'"{id}" starts {len(found)} ids ({some}); give more of it')

    def local_finder(self) -> Callable[[str], list[Record]]:
        """Return a function that finds local records by a generated id, without the index."""
        local = self._with_absent_files(self.registry.local, self.warn)
        keys = self._local_scan = local.scan()

        def find(id: str) -> list[Record]:
            loaded = (local.load(key, self.warn) for key in keys if id in key)
            return [record for records in loaded for record in records if record.id == id]

        return find

    def put(self, record: Record, *, replacing: Record | None = None) -> Record:
        """Write a record to its tier, then delete the one that it is `replacing` if it moved."""
        self.workspace.require_in_place()
        _refuse_rule_section(replacing or record)
        if self.registry.stand_in:
            load_config(self.workspace)
        local = self.registry.local.instance
        old = replacing if replacing and replacing.provider == LOCAL else None
        location = old.location if old and old.tier == record.tier else ""
        saved: Record = local.save(replace(record, location=location))
        if saved.tier == "project":
            self._warn_unless_shareable(saved.location)
            copy = self._approved_copy(saved)
            # The branch that gets the record may be deleted, and this was its only other place.
            if (old and old.tier == "private") or os.path.exists(copy):
                write_atomic(copy, json.dumps(saved.to_json()) + "\n")
        if old and old.location != saved.location:
            retry_while_held(lambda: local.delete(old))
        return replace(saved, provider=LOCAL)

    def _approved_copy(self, record: Record) -> Path:
        return self.workspace.approved_copies / f"{short_hash(record.id, 16)}.jsonl"

    def _warn_unless_shareable(self, path: str) -> None:
        """Warn, at the first write, if `git add` would not take a project record."""
        if self._checked_sharing:
            return
        self._checked_sharing = True
        if problem := self.workspace.why_ignored(path):
            self.warn(problem)
        elif self.workspace.is_sparse:
            from hardwon._system.objects import skipped_files

            with contextlib.suppress(GitError):
                if skipped_files(self.workspace, self.registry.local.instance.paths):
                    self.warn(f"{path} is outside the sparse checkout; to commit it, {_WIDEN}")

    def delete(self, record: Record) -> None:
        _refuse_rule_section(record)
        borrowed = self.borrowed()
        is_borrowed = borrowed and not os.path.lexists(self.workspace.root / record.location)
        if record.provider == SHARED or (is_borrowed and record.provider == LOCAL):
            raise UsageError(
                f"{record.id} comes from another repository or branch; leave it out with "
                f"`hardwon revoke {record.id} --reason TEXT`, or mute it for yourself"
            )
        if record.provider != LOCAL:
            raise UsageError(
                f"{record.id} is kept in {record.location}, which hardwon only reads; "
                f"remove it there, or run `hardwon revoke {record.id}`"
            )
        if record.tier == "project" and self.workspace.is_skipped(record.location):
            raise UsageError(f"{record.location} is outside the sparse checkout; {_WIDEN}")
        retry_while_held(lambda: self.registry.local.instance.delete(record))
        with contextlib.suppress(OSError):
            self._approved_copy(record).unlink()

    def close(self) -> None:
        for indexer in list(self._indexers.values()):
            indexer.close()


def _refuse_rule_section(record: Record) -> None:
    if record.provider == RULE_FILES:
        raise UsageError(f"{record.id} is a section of {record.location}; edit that file instead")
