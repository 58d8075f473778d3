"""Tying each hit to the change that it was recalled for: which line, and whose doing."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hardwon import HardwonError, Hit, Recall
from hardwon.kernel import MEGABYTE, Place, pending_change, printable_names, replace
from hardwon.plugin import FileChange, Query
from hardwon_plugins.anchors.anchor import Anchor
from hardwon_plugins.anchors.blame import Blame
from hardwon_plugins.anchors.checker import Checker
from hardwon_plugins.anchors.findings import Finding, OutOfTimeError
from hardwon_plugins.anchors.working_tree import WorkingTree

_MAX_FILES = 100
_MAX_LINES = 2000
_WORD = re.compile(r"\w{4,}")
_MAX_WIDTH = 500


class ChangedLine(NamedTuple):
    """An added or removed line. A removed one has the `number` of the line that took its place."""

    path: str
    number: int
    text: str
    added: bool


def with_places(recall: Recall, query: Query, checker: Checker, base: str | None) -> Recall:
    """Return the recall with each hit's `place` and `touched` filled in from the pending change."""
    if not (query.files and (recall.hits or recall.external)):
        return recall
    with checker.batch(restart=True):
        in_scope = [path for hit in recall.hits for path in hit.files]
        placer = _Placer(checker, query, in_scope, base)
        hits, external = (tuple(map(placer.placed, x)) for x in (recall.hits, recall.external))
    return replace(recall, hits=hits, external=external)


class _Placer:
    """Holds the changed lines of a query's files. Those in `first` are sure to be read."""

    def __init__(
        self, checker: Checker, query: Query, first: Sequence[str], base: str | None
    ) -> None:
        self._checker, self._query, self._base = checker, query, base
        self._tree: WorkingTree = checker.working_tree()
        wanted = list(dict.fromkeys([*first, *query.files]))[:_MAX_FILES]
        self._lines = self._read_lines(wanted)

    def placed(self, hit: Hit) -> Hit:
        with contextlib.suppress(HardwonError, OutOfTimeError):  # The hit matters more.
            anchors, patterns = self._checker.check(hit.record)
            hit = replace(hit, place=self._place(hit, anchors))
            if hit.freshness != "fresh":
                caused = self._blame.anchors(hit.record, anchors) + self._blame.patterns(patterns)
                stale = {each for each in (*anchors, *patterns) if each.freshness != "fresh"}
                hit = replace(hit, touched=bool(stale) and stale <= set(caused))
        return hit

    @cached_property
    def _blame(self) -> Blame:
        return Blame(self._tree, self._base)

    def _read_lines(self, paths: list[str]) -> dict[str, list[ChangedLine]]:
        # Without its old name, every line of a renamed file would count as added.
        both = [*paths, *self._checker.former_names(paths)]
        with contextlib.suppress(HardwonError):
            workspace, start = self._tree.workspace, self._query.base
            change = pending_change(workspace, start, under=both, limit=MEGABYTE)
            kept = (file for file in change.files[:_MAX_FILES] if not file.deleted and file.hunks)
            found = (list(islice(_changed_lines(file), _MAX_LINES)) for file in kept)
            return {lines[0].path: lines for lines in found}
        return {}

    def _place(self, hit: Hit, findings: Sequence[Finding]) -> Place:
        """Return a changed line in the anchored code, or else the one most like the lesson."""
        anchors = [Anchor.parse(each.now or each.place) for each in findings]
        ranges = [(each.path, span) for each in anchors for span in self._spans(each)]
        paths = [*hit.files, *(path for path, _ in ranges)] if hit.files else self._lines
        words = set(_WORD.findall(f"{hit.record.title} {hit.record.body}".lower()))

        def fit(line: ChangedLine) -> tuple[bool, bool, int, bool]:
            anchored = any(path == line.path and line.number in span for path, span in ranges)
            shared = words.intersection(_WORD.findall(line.text.lower()))
            return anchored, line.added, sum(map(len, shared)), bool(line.text.strip())

        lines = (line for path in dict.fromkeys(paths) for line in self._lines.get(path, ()))
        if best := max(lines, key=fit, default=None):
            source = None if best.added else self._tree.source(best.path)
            last = max(len(source.text.splitlines()), 1) if source else best.number
            return Place(best.path, min(best.number, last))
        return Place((hit.files or self._query.files)[0], 1)

    def _spans(self, anchor: Anchor) -> list[range]:
        """Return the line numbers that an anchor covers now, if its file is in the change."""
        if anchor.path not in self._lines:
            return []
        lines = [anchor.lines] if anchor.lines else []
        if anchor.symbol and (source := self._tree.source(anchor.path)):
            lines = [each.lines for each in source.reader.find(anchor.name)]
        return [range(first, last + 1) for first, last in lines]


def _changed_lines(file: FileChange) -> Iterator[ChangedLine]:
    path, growth = printable_names(file.path), 0
    for removed, added in file.hunks:
        for line in removed:
            yield ChangedLine(path, removed[0].number + growth, line.text[:_MAX_WIDTH], False)
        for line in added:
            yield ChangedLine(path, line.number, line.text[:_MAX_WIDTH], True)
        growth += len(added) - len(removed)
