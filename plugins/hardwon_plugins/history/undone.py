"""Finding the earlier fixes and reverts that a pending change undoes."""

import contextlib
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from hardwon import HardwonError, Record
from hardwon.kernel import Kernel, printable_names
from hardwon.plugin import (
    Change,
    Database,
    FileChange,
    Violation,
    Warn,
    count,
    is_source,
    is_test,
    one_line,
    shorten,
)
from hardwon_plugins.anchors.removals import former_names
from hardwon_plugins.history.commented import without_commented_out
from hardwon_plugins.history.index import (
    ADDED,
    MOVED,
    REMOVED,
    SLOTS,
    CommitIndex,
    Past,
    paths_of,
    prepare,
    token,
)
from hardwon_plugins.history.indexer import CommitIndexer
from hardwon_plugins.history.patch import FilePatch, is_written_by_hand, parse_patch, without_secret
from hardwon_plugins.history.undoing import (
    CONTEXT,
    Edit,
    PendingEdits,
    Undoing,
    edits_of,
    keyed,
    restores_order,
)

KIND = "undone-fix"

_MAX_MERGED = 1000  # The commits of one side of a merge that changed the same files.
_LOOKUPS_PER_FILE = 2000
_LOOKUPS_PER_EDIT = 24
_PER_LINE = 20
_MIN_SHARE_OF_EDIT = 0.3
_MAX_CANDIDATES = 25
_MAX_TESTS = 3
_MAX_CODE = 200


def undone_fixes(kernel: Kernel, change: Change, warn: Warn) -> list[Violation]:
    """Return a warning for each fix or revert, from before the change, that the change undoes."""
    pending = PendingChange(change) if change.start else None
    if not (pending and (pending.lines.edits or change.parents)):
        return []
    found: list[Violation] = []

    def search(index: CommitIndex) -> list[Violation]:
        if gaps := indexer.coverage(index).gaps():
            warn(gaps)
        tip, start = index.tip[0], change.start or ""
        later = log(tip, start) if start != tip else []
        past = Past(index, without=index.rows(later).values())
        merged = functools.cache(lambda: log(start, later[-1]) if later else [])
        # With a base, the later commits are the branch's own. Without one, git must say which are.
        own = functools.partial(indexer.ask, lambda history: history.own())
        return pending.undone(past, indexer, tuple if change.base else own, merged)

    def log(tip: str, without: str) -> list[str]:
        return indexer.ask(lambda history: history.log(tip, without))

    try:
        indexer = CommitIndexer(kernel)
        found += indexer.read(search, warn, paths=list(pending.old_paths.values()))
        for whole, other in change.parents:
            found += _dropped(indexer, whole, log(whole.start or "", other) if whole.files else [])
    except HardwonError as error:
        warn(f"undone fixes were not looked for: {error}")
    return list({each.commit: each for each in found}.values())


def _dropped(indexer: CommitIndexer, change: Change, commits: list[str]) -> list[Violation]:
    """Return the fixes that a merge drops, among `commits`, which only one of its parents has."""
    if not (commits and (pending := PendingChange(change)).lines.edits):
        return []
    paths = list(pending.old_paths.values())
    keys = indexer.ask(lambda history: history.touching(commits, paths))[:_MAX_MERGED]
    with contextlib.closing(Database(None, 0)) as db:
        index = CommitIndex(db)
        index.reset()
        index.move(None, keys, [])
        index.add({each.location: prepare(each, patch) for each, patch in indexer.load(keys, 0)})
        return pending.undone(Past(index), indexer, merged=lambda: keys)


class PendingChange:
    """A change, reduced to its edits.

    Attributes:
        old_paths: The name that each edited file had before the change.
    """

    def __init__(self, change: Change) -> None:
        by_hand = (file for file in change.files if is_written_by_hand(file.path))
        files = [without_commented_out(_as_indexed(file)) for file in by_hand]
        edits: list[Edit] = []
        before, self.old_paths = {}, {}
        self._files = {file.path: file for file in files}
        for file in files:
            if file.hunks:
                old_lines = _encoded(file.before.split("\n"))
                edits += _edits(file, old_lines)
                before[file.path] = b"\n".join(old_lines)
                self.old_paths[file.path] = file.old_path or file.path
        self.lines = PendingEdits(edits, before)

    def undone(
        self,
        past: Past,
        indexer: CommitIndexer,
        own: Callable[[], Iterable[str]] = tuple,
        merged: Callable[[], Iterable[str]] = tuple,
    ) -> list[Violation]:
        """Return the findings among the `past` commits, apart from the branch's `own`.

        `merged` returns those that the branch has gained by a merge.
        """
        today = {old: new for new, old in self.old_paths.items()}
        today |= {a: today[b] for a, b in former_names(today, past.renames_to).items()}
        if not (rows := self._candidates(past, today)):
            return []
        records, skipped = past.index.records(rows), set(own())
        keys = [records[row].location for row in rows if records[row].location not in skipped]
        found: list[Violation] = []
        explained: set[bytes] = set()
        for commit, patch in indexer.load(keys, CONTEXT):
            files = [f._replace(path=today.get(f.path, f.path)) for f in parse_patch(patch or b"")]
            edits = [edit for file in files for edit in edits_of(file)]
            undoing = self.lines.undo(edits)
            if not undoing and (dropped := self.lines.undo(edits, merged=True)):
                undoing = dropped if commit.location in merged() else None
            if undoing and not (lines := undoing.taken | undoing.restored) <= explained:
                explained |= lines
                found.append(_violation(commit, undoing))
            elif not (undoing or found) and (edit := self._moved_back(files)):
                found.append(_violation(commit, Undoing(edit, set(), set())))
        return found

    def _moved_back(self, commit: Sequence[FilePatch]) -> Edit | None:
        """Return an edit that puts lines back exactly where a commit had moved them from."""
        for file in commit:
            moved = keyed(file.lines(b"+")).keys() & keyed(file.lines(b"-")).keys()
            if moved and file.path in self.old_paths and is_source(file.path):
                texts = self._files[file.path].before, self._files[file.path].after
                if restores_order(file, *(_encoded(text.split("\n")) for text in texts)):
                    own = (edit for edit in self.lines.edits if edit.path == file.path)
                    return max(own, key=lambda e: len(moved & {*e.added, *e.removed}), default=None)
        return None

    def _candidates(self, past: Past, today: Mapping[str, str]) -> list[int]:
        """Return the fixes and reverts that account for much of an edit, the likeliest first."""
        names = defaultdict(list)
        for old, new in today.items():
            names[new].append(old)
        scores, lookups = Counter[int](), Counter[str]()
        for edit in self.lines.edits:
            wanted = [token(ADDED, line) for line in edit.removed if line in self.lines.gone]
            wanted += [token(REMOVED, line) for line in edit.added if line in self.lines.new]
            # Of two lines that swap places, a diff may show either one as moved.
            if moved := [line for line in edit.removed if line not in self.lines.gone]:
                wanted += [token(MOVED, line) for line in (*moved, *sorted(edit.near))]
            wanted = wanted[:: len(wanted) // _LOOKUPS_PER_EDIT + 1]
            lookups[edit.path] += len(wanted)
            if lookups[edit.path] > _LOOKUPS_PER_FILE:
                continue
            slots = (past.slots(each, _PER_LINE, names[edit.path]) for each in wanted)
            matches = Counter(slot // SLOTS for slot in itertools.chain.from_iterable(slots))
            least = 1 if moved else min(_MIN_SHARE_OF_EDIT * len(wanted), 2)
            scores.update({row: number for row, number in matches.items() if number >= least})
        commits = past.index.summaries(scores)
        fixes = [row for row, commit in commits.items() if commit.type in ("fix", "revert")]

        def likelihood(row: int) -> tuple[float, int]:
            return scores[row] ** 2 / (commits[row].lines + 1), row

        return sorted(fixes, key=likelihood, reverse=True)[:_MAX_CANDIDATES]


def _encoded(lines: Iterable[str]) -> list[bytes]:
    return [line.encode("utf-8", "replace") for line in lines]


def _edits(file: FileChange, old_lines: Sequence[bytes]) -> Iterator[Edit]:
    growth = 0
    for hunk in file.hunks:
        start = hunk.removed[0].number - 1 if hunk.removed else hunk.added[0].number - 1 - growth
        end = start + len(hunk.removed)
        near = [*old_lines[max(start - CONTEXT, 0) : start], *old_lines[end : end + CONTEXT]]
        sides = (old_lines[start:end], _encoded(line.text for line in hunk.added), near)
        # The index and the patches hold these lines as they are after redaction.
        removed, added, around = (keyed(without_secret(b" " + x)[1:] for x in s) for s in sides)
        if removed or added:
            yield Edit(file.path, start + growth + 1, removed, added, set(around))
        growth += len(hunk.added) - len(hunk.removed)


def _as_indexed(file: FileChange) -> FileChange:
    """Return a file under the names that the index has for it."""
    names = printable_names(file.path), printable_names(file.old_path)
    if names == (file.path, file.old_path):
        return file
    return FileChange(*names, lambda: (file.before, file.after), file.deleted)


def _violation(commit: Record, undoing: Undoing) -> Violation:
    from hardwon.plugin import redact  # Both compile many patterns, which most checks never need.
    from hardwon_plugins.history.messages import main_message

    edit, taken, restored = undoing
    name = f"{commit.type} {commit.id}"
    did = [f"takes out {count(len(taken), 'line')} that {name} put in"] if taken else []
    if restored:
        remover = "it" if taken else name
        did.append(f"brings back {count(len(restored), 'line')} that {remover} removed")
    message = f"this change {', and '.join(did) or f'restores the order that {name} changed'}"
    if tests := [path for path in paths_of(commit) if is_test(path)]:
        more = f" and {len(tests) - _MAX_TESTS} more" if len(tests) > _MAX_TESTS else ""
        message += f"; its test is in {', '.join(tests[:_MAX_TESTS])}{more}"
    shown = [f"- {t.decode().strip()}" for line, t in edit.removed.items() if line in taken]
    shown += [f"+ {t.decode().strip()}" for line, t in edit.added.items() if line in restored]
    passage = main_message(commit.title, commit.body, "\n".join(shown))
    return Violation(
        kind=KIND,
        action="warn",
        commit=commit.origin.revision or commit.id,
        path=edit.path,
        line=edit.line,
        message=message,
        code=shorten(one_line(redact("".join(shown[:1]))[0]), _MAX_CODE),
        title=commit.title,
        body=passage.partition("\n---------")[0].strip("\n"),
        source=", ".join(filter(None, [f"commit {commit.id}", (commit.created or "")[:10]])),
    )
