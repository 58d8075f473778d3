"""Reading lessons at another commit, so that a branch cannot rewrite its own warnings."""

import contextlib
from collections.abc import Iterable, Mapping
from functools import cached_property

from hardwon._base.errors import HardwonError, Warn, ignore_warning
from hardwon._base.hashes import short_hash
from hardwon._model.record import Record
from hardwon._model.results import Suppressed
from hardwon._plugins.config import OWN_FILES
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import Committed
from hardwon._store.from_git import ProviderFromGit, blob_version, config_at, warn_of_missing
from hardwon._store.index import Index
from hardwon._store.indexer import copy, refresh
from hardwon._store.store import Store
from hardwon._system import questions as git
from hardwon._system.files import cached
from hardwon._system.objects import blob_sizes, index_files, read_blobs, tree_files, with_sizes
from hardwon._system.workspace import Workspace


class Revision:
    """A copy of the index, in which the committed lessons read as they did at `commit`.

    Args:
        alone: Leave out the lessons that an old branch takes from the default branch.

    Attributes:
        unreviewed: The lessons that this branch added, changed or deleted.
        missing: The files of `commit` that a partial clone lacks. Their lessons are left out.
        areas: The repository's areas. Those of the commit's config come first.
    """

    def __init__(
        self, store: Store, index: Index, commit: str, warn: Warn, *, alone: bool = False
    ) -> None:
        registry, workspace = store.registry, store.workspace
        config = config_at(workspace, commit)
        borrowed = store.borrowed() if not alone else None
        beneath = {key: blob for key, (blob, _) in borrowed.files.items()} if borrowed else {}
        enabled = {provider.name for provider in registry.lesson_providers()}
        disabled_then = {entry.name for entry in config.providers if not entry.enabled}
        if beneath and beneath.keys() - tree_files(workspace, commit, [".hardwon"]).keys():
            store.give_notice(warn)
        providers: list[ProviderHandle] = []
        changes = []
        self.missing = [] if config.source else list(_missing_config(workspace, commit))
        for live in store.providers(ignore_warning, disabled=True):
            # A branch cannot hide a committed store by turning its provider off.
            if isinstance(live.instance, Committed):
                if live.name in enabled or live.name not in disabled_then:
                    then, changed = _at_commit(live, workspace, commit, beneath)
                    providers.append(then)
                    changes.append((then, live, changed - set(then.missing)))
                    self.missing += then.missing
            elif live.name in enabled:
                providers.append(live)
        warn_of_missing(self.missing, workspace, warn)
        self.areas = {**store.areas, **config.areas}
        self._workspace, self._commit = store.workspace, commit
        self.index = copy(index)
        refresh(self.index, providers, warn, store.progress)
        self.unreviewed: list[Suppressed] = []
        for then, live, keys in changes:
            old, new = _records(self.index, then, keys), _records(index, live, keys)
            self.unreviewed += _unreviewed(old, new)

    def is_changed(self, section: Record) -> bool:
        """Return whether the branch changed a section's rule file, which is then unreviewed."""
        return bool(self._changed & {section.location, section.origin.extra.get("imported_by")})

    @cached_property
    def _changed(self) -> set[str]:
        return {*git.changed_files(self._workspace, self._commit), *git.untracked(self._workspace)}

    def close(self) -> None:
        self.index.db.close()


def _at_commit(
    live: ProviderHandle, workspace: Workspace, commit: str, beneath: Mapping[str, str]
) -> tuple[ProviderFromGit, set[str]]:
    """Return the provider with its committed files as at `commit`, and the keys that differ.

    `beneath` has the blobs of the files that count as there if the commit lacks them.
    """
    paths, current = live.instance.paths, live.scan()
    inside = tuple(f"{path}/" for path in paths)
    old = {key: blob for key, blob in beneath.items() if key.startswith(inside)}
    old |= tree_files(workspace, commit, paths)
    added = {key for key in current if f"{key}/".startswith(inside)} - old.keys()
    if added:  # A file that git ignores is this user's own, and no part of any branch.
        added -= set(git.list_files(workspace, "others", "ignored", under=paths))
    # The index has the files that are as they were, so only the others are read from git.
    same = _unedited_blobs(workspace, paths) if old else {}
    differing = {
        key: blob
        for key, blob in old.items()
        if current.get(key) != blob_version(blob) and (key not in current or same.get(key) != blob)
    }
    kept = {key: version for key, version in current.items() if key not in added}
    blobs = with_sizes(workspace, differing)
    return ProviderFromGit(live, workspace, kept, blobs), added | differing.keys()


def _unedited_blobs(workspace: Workspace, paths: tuple[str, ...]) -> dict[str, str]:
    """Map each file that git knows to be unedited in the working tree to its blob."""
    edited = set(git.list_files(workspace, "modified", under=paths))
    entries = index_files(workspace, paths)
    return {path: x.blob for path, x in entries.items() if x.watched and path not in edited}


def _unreviewed(old: dict[str, Record], new: dict[str, Record]) -> list[Suppressed]:
    """Return a notice for each lesson that was added, changed or deleted."""
    changes = []
    for id in sorted(old.keys() | new.keys()):
        if id not in old or id not in new or old[id].stored() != new[id].stored():
            verb = "added" if id not in old else "deleted" if id not in new else "changed"
            title = (old.get(id) or new[id]).title
            changes.append(Suppressed(id, f'unreviewed: this branch {verb} "{title}"'))
    return changes


def _records(index: Index, provider: ProviderHandle, keys: set[str]) -> dict[str, Record]:
    """Return the records under these keys by id. Parse only the files that the index lacks."""
    if not keys:
        return {}
    versions, indexed = provider.scan(), index.versions()
    known = [key for key in keys if indexed.get((provider.name, key)) == versions.get(key)]
    records = list(index.load(index.rows(provider.name, known)).values())
    for key in sorted(keys.difference(known) & versions.keys()):
        with contextlib.suppress(HardwonError):
            records += provider.load(key, ignore_warning)
    return {record.id: record for record in records}


def _missing_config(workspace: Workspace, commit: str) -> Iterable[str]:
    files = tree_files(workspace, commit, OWN_FILES)
    present = blob_sizes(workspace, files.values())
    return (path for path, blob in files.items() if blob not in present)


def merged_digests(store: Store, records: Iterable[Record]) -> set[str]:
    """Return the approved digests in these records' files on the remote's default branch."""
    workspace, providers = store.workspace, store.registry.lesson_providers()
    head = git.default_branch(workspace)
    sources = {p.name: p for p in providers if isinstance(p.instance, Committed)}
    owners = {r.location: sources[r.provider] for r in records if r.provider in sources}
    if not (head and owners):
        return set()
    blobs = read_blobs(workspace, head, list(owners))

    def parse() -> list[str]:
        digests: list[str] = []
        for key, data in blobs.items():
            with contextlib.suppress(HardwonError):
                parsed = owners[key].instance.parse(key, data, ignore_warning)
                parsed = owners[key].stamp(parsed, key, ignore_warning)
                digests += [record.digest for record in parsed if record.status == "approved"]
        return digests

    # Parsing a large file again would slow every recall down.
    return set(cached(workspace.cache / "merged.json", short_hash([head, *blobs], 32), parse))
