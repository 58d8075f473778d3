"""Searching commits, and putting them in one list with the lessons."""

from collections.abc import Iterator

from hardwon import HardwonError, Hit, Recall, Record
from hardwon.kernel import Kernel, UserNotice, is_generic, replace
from hardwon.plugin import Query, Warn
from hardwon_plugins.history.evidence import Evidence
from hardwon_plugins.history.hits import merge_hits, unreviewed
from hardwon_plugins.history.index import CommitIndex, Past
from hardwon_plugins.history.indexer import CommitIndexer
from hardwon_plugins.history.patch import parse_patch
from hardwon_plugins.history.rank import rank

_MAX_SHOWN = 3
_MAX_WORDS_SHOWN = 8
_RECENT = 3000  # The commits to learn from while the index is incomplete.
_WELL_FITTING_LINES = 0.3
_WELL_FITTING_WORDS = 0.6
_LINE_REASONS = {
    "removed_last": "it last changed the lines that this change touches",
    "restored_last": "it removed lines that this change brings back",
    "context_last": "it last changed the lines beside this change",
    "function": "it changed the same function or class",
}


class Commits:
    """The repository's commits, for recall and for learning."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._indexer = kernel, CommitIndexer(kernel)

    def add_hits(self, result: Recall, query: Query, warn: Warn) -> Recall:
        """Add commits to a result, in free places and ahead of lessons that match only broadly."""
        if query.tags or query.limit == 0:
            return result
        # A commit is left out if a hit was learned from it, or if it is part of the change.
        regressions = (hit.record for hit in result.hits if hit.record.type == "regression")
        known = [record.origin.revision or "" for record in regressions]

        def search(index: CommitIndex) -> tuple[list[tuple[Hit, bool]], int]:
            if gaps := self._indexer.coverage(index).gaps(patches=bool(query.base)):
                warn(gaps)
            base, tip = query.base, index.tip[0]
            own = self._indexer.ask(lambda h: h.log(tip, base)) if base and base != tip else []
            past = Past(index, without=index.rows([*known, *own]).values())
            pending = self._indexer.ask(lambda h: [h.pending(base, query.files)]) if base else []
            patch = list(parse_patch(b"".join(pending)))
            evidence = Evidence(past, query, patch)
            rows, total = rank(past, evidence, query.limit, diff=bool(patch))
            records = index.records(rows)
            hits = [_to_hit(records[row], row, evidence) for row in rows]
            fits = [_fits_well(*each, evidence) for each in zip(hits, rows, strict=True)]
            return list(zip(hits, fits, strict=True)), total

        try:
            commits, total = self._indexer.read(search, warn, paths=query.files)
        except HardwonError as error:
            warn(str(error))
            return result
        hits = merge_hits(result.hits, commits, query)
        omitted = result.omitted + len(result.hits) + total - len(hits)
        return replace(result, hits=tuple(hits), omitted=omitted)

    def all(self, newest: int | None = None) -> list[Record]:
        """Return all commits or the `newest`, each after its parents. Only indexed ones if many."""

        def read(index: CommitIndex) -> list[Record]:
            if not index.unread(1):
                return list(index.by_key(index.newest(newest)).values())
            keys = index.newest(min(newest or _RECENT + 1, _RECENT + 1))
            commits = [commit for commit, _ in self._indexer.load(keys[:_RECENT], None)]
            if len(keys) > _RECENT:
                notice = (
                    f"only the newest {_RECENT:,} commits were read, back to "
                    f"{(commits[-1].created or '')[:10]}; run `hardwon index --history` to read all"
                )
                self._kernel.warn(UserNotice(notice))
            return commits[::-1]

        return self._indexer.read(read, self._kernel.warn, seconds=0.3)


def _to_hit(commit: Record, row: int, evidence: Evidence) -> Hit:
    paths = sorted(path for path, rows in evidence.touched.items() if row in rows)
    files = sorted({evidence.renamed.get(path, path) for path in paths})
    return unreviewed(commit, list(_reasons(row, paths, evidence)), files)


def _reasons(row: int, paths: list[str], evidence: Evidence) -> Iterator[str]:
    yield from [why for name, why in _LINE_REASONS.items() if evidence.value(name, row)][:1]
    yield from (f"it is about file {path}" for path in paths[:_MAX_SHOWN])
    if len(paths) > _MAX_SHOWN:
        yield f"and {len(paths) - _MAX_SHOWN} more matches by scope"
    shared = [name for name, rows in evidence.named.items() if row in rows]
    if names := list(filter(None, map(evidence.spelling, shared[:_MAX_SHOWN]))):
        yield "the change touches " + ", ".join(names)
    if said := [word for word, rows in evidence.said.items() if row in rows]:
        yield "text matches " + ", ".join(said[:_MAX_WORDS_SHOWN])
    if not (paths or names or said):
        yield "it changed similar code"
    yield from (f"{old} is now {evidence.renamed[old]}" for old in paths if old in evidence.renamed)


def _fits_well(hit: Hit, row: int, evidence: Evidence) -> bool:
    """Return whether a commit wrote the changed lines, fits the task, or fixed the very file."""
    lines = max(evidence.value(f"{kind}_last", row) for kind in ("removed", "restored", "context"))
    said = [row in evidence.said.get(word, ()) for word in evidence.words if not is_generic(word)]
    on_subject = sum(said) >= _WELL_FITTING_WORDS * len(said) > 0
    # If the task has keywords, sharing a file is not enough.
    fixed_file = hit.files and hit.record.type != "commit" and (any(said) or not said)
    return lines >= _WELL_FITTING_LINES or on_subject or bool(fixed_file)
