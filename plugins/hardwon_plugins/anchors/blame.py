"""Separating the findings that one change caused from those that were stale before it."""

from collections.abc import Sequence

from hardwon import InputError, Record
from hardwon.kernel import ancestors, recalled_change
from hardwon.plugin import matches
from hardwon_plugins.anchors.anchor import Anchor
from hardwon_plugins.anchors.compare import compare, reader_for
from hardwon_plugins.anchors.findings import STALE, Finding
from hardwon_plugins.anchors.fingerprint import Fingerprint, find_copies, take_fingerprint
from hardwon_plugins.anchors.tracking import nearest_files
from hardwon_plugins.anchors.working_tree import WorkingTree


class Blame:
    """Attributes findings to the change since HEAD, or since the merge base with `base`."""

    def __init__(self, tree: WorkingTree, base: str | None) -> None:
        self._tree = tree
        change = recalled_change(tree.workspace, base)
        self._start, self._files = change.start, set(change.names)

    def anchors(self, record: Record, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        """Return the anchor findings that the change caused."""
        return tuple(
            f for f in findings if (f.freshness != "fresh" or f.now) and self._caused(record, f)
        )

    def patterns(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        """Return the file pattern findings that the change caused."""
        return tuple(
            each
            for each in findings
            if each.freshness != "fresh" and any(matches(each.place, path) for path in self._files)
        )

    def _caused(self, record: Record, finding: Finding) -> bool:
        anchor = Anchor.parse(finding.place)
        touched = anchor.path in self._files
        if self._start is None:
            return True
        if touched and self._files.intersection(ancestors(anchor.path)[1:]):
            return True  # It is in a submodule, whose earlier files are not available here.
        stored = record.fingerprints.get(finding.place, "")
        if (fingerprint := Fingerprint.parse(stored)) is None:
            return touched and self._existed(anchor, self._start)
        if touched and self._had_code(anchor, fingerprint, anchor.path, self._start):
            return True
        if finding.freshness not in STALE:
            return False
        # The code may have moved before this change, or have been written as a part of it.
        others = nearest_files(anchor.path, self._files)
        if any(self._had_code(anchor, fingerprint, path, self._start) for path in others):
            return True
        committed = record.tier == "project" and self._tree.source_at(self._start, record.location)
        if committed and stored in committed.text:
            return False
        return touched and (record.tier == "project" or not self._existed(anchor, self._start))

    def _had_code(self, anchor: Anchor, fingerprint: Fingerprint, path: str, commit: str) -> bool:
        if (source := self._tree.source_at(commit, path)) is None:
            return False
        state = compare(anchor, fingerprint, source).state
        if state != "absent" or not anchor.name:
            return state == "same"
        reader = reader_for(fingerprint, source)
        return bool(find_copies(fingerprint, source, reader, anchor.name[-1]))

    def _existed(self, anchor: Anchor, commit: str) -> bool:
        source = self._tree.source_at(commit, anchor.path)
        try:
            return bool(source and take_fingerprint(anchor, source))
        except InputError:
            return False
