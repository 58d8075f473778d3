"""The local files that changed since the index was last refreshed."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon._base.errors import HardwonError, Warn, ignore_warning
from hardwon._model.record import LOCAL, Record
from hardwon._plugins.protocols import Listing
from hardwon._store.index import Index
from hardwon._store.indexer import refresh

_MAX_CHANGES = 32  # Past this, a refresh is cheaper than reading them for each write.
_MAX_BACKLOG = 200  # Past this, a hook reads only the files that it needs.
_MAX_SKIMMED = 65536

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
    root: Path,
    providers: Sequence[Listing],
    indexed: Mapping[tuple[str, str], str],
    only: Callable[[bytes], bool],
    warn: Warn,
) -> Index | None:
    """If many local files are not yet `indexed`, index in memory just those that `only` wants."""
    scan = next(provider for provider in providers if provider.name == LOCAL).scan()
    if sum(indexed.get((LOCAL, key)) != version for key, version in scan.items()) <= _MAX_BACKLOG:
        return None

    def is_wanted(key: str) -> bool:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            file = os.open(os.path.join(root, key), os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
            stack.callback(os.close, file)
            return len(data := os.read(file, _MAX_SKIMMED)) == _MAX_SKIMMED or only(data)
        return True

    index = Index.in_memory()
    index.pass_over((LOCAL, key, version) for key, version in scan.items() if not is_wanted(key))
    refresh(index, providers, warn, lambda _label, _done, _total: None)
    return index
