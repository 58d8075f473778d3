"""Finding the few commits that are worth sending unasked, right after an agent edits a file."""

import functools
import re
from collections.abc import Iterator, Sequence

from hardwon import HardwonError, Hit, Record
from hardwon.kernel import Kernel, Markers, edited_files, replace
from hardwon.plugin import is_source, shorten
from hardwon_plugins.history.hits import unreviewed
from hardwon_plugins.history.index import ADDED, SLOTS, CommitIndex, Past, token
from hardwon_plugins.history.indexer import CommitIndexer, NotReadyError
from hardwon_plugins.history.messages import is_chore
from hardwon_plugins.history.undoing import Edit, is_logic
from hardwon_plugins.history.undone import KIND, PendingChange

_MAX_HITS = 2
_MAX_BODY = 600
_MAX_LINES = 60
_MIN_LINE = 12  # A shorter line could have come from any commit.
_MAX_FIX = 120  # A fix that changed more lines is seldom about any one of them.


def commits_for_edits(kernel: Kernel, session: str, paths: Sequence[str]) -> list[Hit]:
    """Return the fixes that the edits to `paths` undo, or whose lines they alter, once each."""
    markers = Markers(kernel.workspace.cache, session)

    def is_news(id: str, undone: bool) -> bool:
        unsent = markers.first_time("commit", id)
        # The end of the turn uses the same key, and so does not repeat an undone fix.
        return markers.first_time("said", [id, KIND, False]) if undone else unsent

    def search(index: CommitIndex) -> list[Hit]:
        past, hits = Past(index), list[Hit]()
        own = functools.cache(lambda: indexer.ask(lambda history: history.own()))
        undone = pending.undone(past, indexer, own)
        for each in undone:
            if len(hits) < _MAX_HITS and is_news(each.id, True):
                (commit,) = index.by_key([each.commit or ""]).values()
                hits.append(_to_hit(commit, each.message, each.path or ""))
        named = [each.commit for each in undone]
        for commit, path in _last_fixes(past, pending):
            if not hits and commit.location not in (*named, *own()) and is_news(commit.id, False):
                why = f"this {commit.type} wrote lines that you have changed; keep what it fixed"
                hits.append(_to_hit(commit, why, path))
        return hits

    try:
        pending = PendingChange(edited_files(kernel.workspace, paths))
        if not pending.lines.edits:
            return []
        indexer = CommitIndexer(kernel)
        return indexer.read(search, kernel.warn)
    except NotReadyError:
        return []
    except HardwonError as error:
        kernel.warn(str(error))
        return []


def _last_fixes(past: Past, pending: PendingChange) -> Iterator[tuple[Record, str]]:
    """Yield each small fix or revert that last wrote a line of logic which is now changed."""
    lines = [
        (edit.path, line)
        for edit in pending.lines.edits
        if is_source(edit.path)
        for line, text in edit.removed.items()
        if len(line) >= _MIN_LINE and is_logic(text) and pending.lines.takes_out(edit.path, line)
        if not _has_only_grown(text, edit)
    ]
    rows = {
        slot // SLOTS: path
        for path, line in lines[:_MAX_LINES]
        for slot in past.slots(token(ADDED, line), 1, [path])
    }
    for row, commit in sorted(past.index.summaries(rows).items(), reverse=True):
        if commit.type in ("fix", "revert") and commit.lines <= _MAX_FIX:
            record = past.index.records([row])[row]
            yield from [] if is_chore(record) else [(record, rows[row])]


def _has_only_grown(line: bytes, edit: Edit) -> bool:
    """Return whether a line that is no condition keeps all its words, on more lines."""
    old, new = (set(re.findall(rb"\w+", x)) for x in (line, b" ".join(edit.added.values())))
    return len(edit.added) > len(edit.removed) and old <= new - {b"if", b"elif", b"while"}


def _to_hit(commit: Record, warning: str, path: str) -> Hit:
    brief = replace(commit, body=shorten(commit.body, _MAX_BODY))
    return unreviewed(brief, [f"warn: {warning}"], [path])
