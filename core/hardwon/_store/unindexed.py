"""The local files that changed since the index was last refreshed."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardwon._base.errors import HardwonError, Warn, ignore_warning
from hardwon._model.record import LOCAL, RULE_FILES, Record
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import Listing
from hardwon._store.index import Index
from hardwon._store.indexer import refresh
from hardwon._system.files import read_bytes
from hardwon._system.workspace import Workspace

_MAX_CHANGES = 32  # Past this, a refresh is cheaper than reading them for each write.
_MAX_BACKLOG = 200  # Past this, a hook reads only the files that it needs.

Parsed = dict[tuple[str, str], list[Record]]


class Unindexed(NamedTuple):
    """What an index lacks: the records of new and changed files, and which files are unchanged.

    `unchanged` is None if the index is current.
    """

    records: Sequence[Record] = ()
    unchanged: Mapping[str, str] | None = None

    def is_current(self, indexed: Record) -> bool:
        """Return whether a record from the index is still in its file as it was."""
        keys = self.unchanged
        return keys is None or indexed.provider != LOCAL or indexed.location in keys


def unindexed(
    index: Index, local: Listing, scan: Mapping[str, str], parsed: Parsed
) -> Unindexed | None:
    """Compare a scan of the local files with the index. Return None if it needs a refresh.

    `parsed` keeps each file's records from one call to the next, by key and version.
    """
    if not index.meta("stamp"):
        return None
    # Keys would triple the cost. Two files share a version only if their sizes and times do.
    query = "SELECT group_concat(version, char(10)) FROM sources WHERE provider = ?"
    indexed = set((index.db.execute(query, (LOCAL,)).fetchone()[0] or "").split("\n"))
    changed = [(key, version) for key, version in scan.items() if version not in indexed]
    if len(changed) > _MAX_CHANGES:
        parsed.clear()
        return None
    unchanged = dict(scan)
    for key, version in changed:
        del unchanged[key]
        if (key, version) not in parsed:
            with contextlib.suppress(HardwonError, OSError):  # The next refresh reports it.
                parsed[key, version] = list(local.load(key, ignore_warning))
    return Unindexed([record for file in changed for record in parsed.get(file, ())], unchanged)


def skimmed_index(
    workspace: Workspace,
    providers: Sequence[ProviderHandle],
    indexed: Mapping[tuple[str, str], str],
    only: bytes,
    warn: Warn,
) -> Index | None:
    """Index just the files that match a pattern, in memory, if many are not yet `indexed`."""
    scan = next(provider for provider in providers if provider.name == LOCAL).scan()
    if sum(indexed.get((LOCAL, key)) != version for key, version in scan.items()) <= _MAX_BACKLOG:
        return None

    class Skimmed(ProviderHandle):
        def scan(self) -> Mapping[str, str]:
            return scan if self.name == LOCAL else super().scan()

        def load(self, key: str, warn: Warn) -> list[Record]:
            with contextlib.suppress(HardwonError):
                if self.name == RULE_FILES or not re.search(only, read_bytes(workspace.root / key)):
                    return []
            return list(self.instance.load(key, warn))

    index = Index.in_memory()
    wrapped = [Skimmed(provider.name, provider, built_in=True) for provider in providers]
    refresh(index, wrapped, warn, lambda _label, _done, _total: None)
    return index
