"""The lessons whose passage in a rule file has changed. A hook finds them in a cache."""

import contextlib
import json
import os
from collections.abc import Iterable

from hardwon import StoreError, __version__
from hardwon.kernel import Index
from hardwon.plugin import Workspace, file_version, write_atomic
from hardwon_plugins.rule_files.names import LEARNED_FROM_RULES

_LEARNED = """SELECT row FROM records JOIN packed USING (row) WHERE status = 'approved'
    AND NOT shadowed AND (instr(record, ?) OR instr(record, '(sha256 '))"""


def outdated_lessons(workspace: Workspace, index: Index) -> dict[str, str]:
    """Map the id of each such lesson to the reason why it is not sent."""
    path, stamp = workspace.cache / "outdated.json", [__version__, index.meta("stamp")]
    with contextlib.suppress(OSError, ValueError, TypeError):
        then, versions, known = json.loads(path.read_bytes())
        if index.meta("stamp") and then == stamp and versions == _versions(workspace, versions):
            return dict(known)
    rows = index.db.execute(_LEARNED, (LEARNED_FROM_RULES,))
    records = list(index.load(row for (row,) in rows).values())
    versions = _versions(workspace, {record.origin.source or "" for record in records})
    reasons = {}
    if records:
        from hardwon_plugins.rule_files.passages import check_sources

        found = check_sources(workspace, records).items()
        reasons = {id: f"in {f.place}, {f.note}" for id, f in found if f.freshness != "fresh"}
    with contextlib.suppress(StoreError):
        write_atomic(path, json.dumps([stamp, versions, reasons]), durable=False)
    return reasons


def _versions(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    versions = dict.fromkeys(paths, "")
    for path in versions:
        with contextlib.suppress(OSError, ValueError):
            versions[path] = file_version(os.stat(workspace.root / path))
    return versions
