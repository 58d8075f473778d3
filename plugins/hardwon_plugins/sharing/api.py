"""Lessons from elsewhere: the sources under `extends`, and the providers marked `shared`."""

from hardwon import UsageError
from hardwon.kernel import Kernel
from hardwon.results import ExtendsEntry
from hardwon_plugins.sharing.providers.extensions import Extensions
from hardwon_plugins.sharing.providers.snapshot_search import Snapshot
from hardwon_plugins.sharing.providers.snapshots import Refreshed, refresh, refreshed_at


class Sharing:
    """What `hardwon update` is built on. Only `refresh_snapshot` contacts a service."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def sources(self) -> list[ExtendsEntry]:
        """Return the repositories that the config lists under `extends`."""
        config = self._kernel.registry.config
        for warning in config.warnings:
            self._kernel.warn(warning)
        return list(config.extends)

    def snapshots(self) -> dict[str, float | None]:
        """Map each shared provider to the time of its snapshot, or to None if it has none."""
        return {name: refreshed_at(snapshot) for name, snapshot in self._snapshots().items()}

    def refresh_snapshot(self, provider: str, *, apply: bool = False) -> Refreshed:
        """Copy a trusted, shared provider's records. Nothing is written without `apply`."""
        if (snapshot := self._snapshots().get(provider)) is None:
            raise UsageError(f'the config marks no provider named "{provider}" as `shared: true`')
        trusted = Extensions(self._kernel).usable_provider(provider)
        return refresh(self._kernel, trusted, snapshot, apply=apply)

    def _snapshots(self) -> dict[str, Snapshot]:
        entries = self._kernel.registry.external_entries()
        return {entry.name: Snapshot(self._kernel, entry) for entry in entries if entry.shared}
