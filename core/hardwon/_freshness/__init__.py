"""Whether the code that a lesson is about is still there, as it was.

A recall uses only `checker`, `cache`, `history` and `findings` while files stay as they are. After
a change, `judge` gives the verdict: `compare` tests a file against a `fingerprint`, and `trace`
looks for code that left. Files are read by `syntax` where there is a grammar, and else by `plain`.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon._freshness.checker import Checker
from hardwon._freshness.findings import overall
from hardwon._records.record import Record
from hardwon._records.results import Freshness

if TYPE_CHECKING:
    from hardwon._store.store import Store


def with_fingerprints(record: Record, store: Store) -> Record:
    """The record, with a fingerprint for each anchor that lacks one, and for no other."""
    with store.keep(Checker).working() as checker:
        for pattern in record.files:
            checker.witness(pattern)
        if not (record.anchors or record.fingerprints):
            return record
        from hardwon._freshness.stamp import stamped

        return stamped(record, checker.survey(), store.warn)


def freshness_of(record: Record, store: Store) -> Freshness:
    """The record's verdict, cheaply enough for a hook."""
    if not (record.anchors or record.files):
        return "fresh"
    with store.keep(Checker).working() as checker:
        freshness = overall(*checker.check(record))
        checker.save()
    return freshness


def former_names(store: Store, files: Sequence[str]) -> dict[str, str]:
    """Each earlier name of these files, with the name that the file has now."""
    with store.keep(Checker).working(anew=True) as checker:
        if not files:
            return {}
        history = checker.history(files)
        checker.save()
    root = str(store.workspace.root)
    followed = {old: history.follow(old, root) for old in history.leading_to(files)}
    return {
        old: new
        for old, new in followed.items()
        if new is not None and new in files and not os.path.lexists(os.path.join(root, old))
    }
