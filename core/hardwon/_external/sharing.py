"""Lessons from elsewhere: the sources under `extends`, and the providers marked `shared`."""

from collections.abc import Callable, Mapping

from hardwon._base.errors import UsageError, Warn
from hardwon._external.snapshots import Refreshed, refresh, refreshed_at
from hardwon._external.source_lessons import SourceLessons, read_source
from hardwon._plugins.config import ExtendsEntry
from hardwon._plugins.handle import ProviderHandle
from hardwon._recall.snapshots import Snapshot
from hardwon._store.store import Store


class Sharing:
    """What `hardwon update` is built on. Only `refresh_snapshot` contacts a service."""

    def __init__(self, store: Store, trusted: Callable[[str], ProviderHandle]) -> None:
        self._store, self._trusted = store, trusted

    def sources(self) -> list[ExtendsEntry]:
        """Return the repositories that the config lists under `extends`."""
        config = self._store.registry.config
        for warning in config.warnings:
            self._store.warn(warning)
        return list(config.extends)

    @property
    def config_file(self) -> str:
        """Return the config's path from the root, or "" if there is no config."""
        return self._store.registry.config.source

    @property
    def old_branch_notice(self) -> str:
        """Return the warning that names an old branch's source of lessons, or "" on any other."""
        borrowed = self._store.borrowed()
        return borrowed.notice if borrowed else ""

    def read_source(self, files: Mapping[str, bytes], warn: Warn) -> SourceLessons:
        """Return the lessons in another repository's memory files, which are given by path."""
        return read_source(self._store, files, warn)

    def snapshots(self) -> dict[str, float | None]:
        """Map each shared provider to the time of its snapshot, or to None if it has none."""
        return {name: refreshed_at(snapshot) for name, snapshot in self._snapshots().items()}

    def refresh_snapshot(self, provider: str, *, apply: bool = False) -> Refreshed:
        """Copy a trusted, shared provider's records. Nothing is written without `apply`."""
        if (snapshot := self._snapshots().get(provider)) is None:
            raise UsageError(f'the config marks no provider named "{provider}" as `shared: true`')
        return refresh(self._store, self._trusted(provider), snapshot, apply=apply)

    def _snapshots(self) -> dict[str, Snapshot]:
        entries = self._store.registry.external_entries()
        return {entry.name: Snapshot(self._store, entry) for entry in entries if entry.shared}
