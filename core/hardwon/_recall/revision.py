"""Reading lessons at another commit, so that a branch cannot rewrite its own warnings."""

import contextlib
from collections.abc import Iterable, Mapping

from hardwon._base.errors import HardwonError, InputError, Warn, ignore_warning
from hardwon._base.text import decode
from hardwon._model.record import Record
from hardwon._model.results import Suppressed
from hardwon._plugins.config import OWN_FILES, Config, parse_config
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import Committed, Listing
from hardwon._store.index import Index
from hardwon._store.indexer import copy, refresh
from hardwon._store.store import Store
from hardwon._system.diff import read_blobs
from hardwon._system.workspace import Workspace

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master")


class Revision:
    """A copy of the index, in which the committed lessons read as they did at `commit`.

    Attributes:
        unreviewed: The lessons that this branch added, changed or deleted.
        areas: The repository's areas. Those of the commit's config come first.
    """

    def __init__(self, store: Store, index: Index, commit: str, warn: Warn) -> None:
        registry, config = store.registry, config_at(store.workspace, commit)
        enabled = registry.lesson_providers()
        disabled_then = {entry.name for entry in config.providers if not entry.enabled}
        providers: list[Listing] = []
        self.unreviewed: list[Suppressed] = []
        for live in registry.lesson_providers(disabled=True):
            # A branch cannot hide a committed store by turning its provider off.
            if isinstance(live.instance, Committed):
                if live in enabled or live.name not in disabled_then:
                    providers.append(view := _ProviderAtCommit(live, store.workspace, commit))
                    self.unreviewed += view.unreviewed()
            elif live in enabled:
                providers.append(live)
        self.areas = {**registry.config.areas, **config.areas}
        self.index = copy(index)
        refresh(self.index, providers, warn, store.progress)

    def close(self) -> None:
        self.index.db.close()


class _ProviderAtCommit:
    """A provider whose committed files read as they did at `commit`. Its other keys are as now."""

    def __init__(self, live: ProviderHandle, workspace: Workspace, commit: str) -> None:
        self.name = live.name
        self._live, source = live, live.instance
        paths = ("--", *source.paths)
        tree = workspace.git("ls-tree", "-r", "-z", commit, *paths).split("\0")
        # Mode 100 is a regular file. A symlink in an old commit is not followed.
        old_keys = {line.partition("\t")[2] for line in tree if line.startswith("100")}
        differing = workspace.git("diff", "--name-only", "--no-renames", "-z", commit, *paths)
        self._current = live.scan()
        inside = tuple(f"{path}/" for path in source.paths)
        added = {key for key in self._current if f"{key}/".startswith(inside)} - old_keys
        # A file that git ignores is this user's own, and no part of any branch.
        ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        added -= set(workspace.git(*ignored, *paths).split("\0")) if added else set()
        self._old_blobs = read_blobs(
            workspace, commit, sorted(old_keys & set(differing.split("\0")))
        )
        self.changed = added | set(self._old_blobs)

    def scan(self) -> Mapping[str, str]:
        kept = {key: version for key, version in self._current.items() if key not in self.changed}
        return kept | dict.fromkeys(self._old_blobs, "at the base")

    def load(self, key: str, warn: Warn) -> list[Record]:
        if key in self._old_blobs:
            records = self._live.instance.parse(key, self._old_blobs[key], warn)
            return self._live.stamp(records, key, warn)
        return self._live.load(key, warn)

    def unreviewed(self) -> list[Suppressed]:
        """Return a notice for each lesson that the branch added, changed or deleted."""
        old: dict[str, Record] = {}
        new: dict[str, Record] = {}
        for key in self.changed:
            for found, keys, source in (
                (old, self._old_blobs, self),
                (new, self._current, self._live),
            ):
                with contextlib.suppress(HardwonError):
                    if key in keys:
                        found |= {r.id: r for r in source.load(key, ignore_warning)}
        changes = []
        for id in sorted(old.keys() | new.keys()):
            if id not in old or id not in new or old[id].stored() != new[id].stored():
                verb = "added" if id not in old else "deleted" if id not in new else "changed"
                title = (old.get(id) or new[id]).title
                changes.append(Suppressed(id, f'unreviewed: this branch {verb} "{title}"'))
        return changes


def config_at(workspace: Workspace, commit: str) -> Config:
    """Return the config at a commit. Never load plugins from it: that needs this user's trust."""
    for name, data in read_blobs(workspace, commit, OWN_FILES).items():
        with contextlib.suppress(InputError):
            return parse_config(decode(data, name), name)
    return Config()


def merged_digests(store: Store, records: Iterable[Record]) -> set[str]:
    """Return the approved digests in these records' files on the remote's default branch."""
    workspace, providers = store.workspace, store.registry.lesson_providers()
    asked = ("for-each-ref", "--format=%(objectname)", "--count=1")
    heads = (workspace.git(*asked, f"refs/remotes/{b}", check=False) for b in _DEFAULT_BRANCHES)
    head = next(filter(None, heads), "").strip() if workspace.git_dir else ""
    sources = {p.name: p.instance for p in providers if isinstance(p.instance, Committed)}
    owners = {r.location: sources[r.provider] for r in records if r.provider in sources}
    digests: set[str] = set()
    for key, data in read_blobs(workspace, head, list(owners) if head else []).items():
        with contextlib.suppress(HardwonError):
            parsed = owners[key].parse(key, data, ignore_warning)
            digests |= {record.digest for record in parsed if record.status == "approved"}
    return digests
