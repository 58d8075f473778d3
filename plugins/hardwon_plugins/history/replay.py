"""Measuring recall on a repository's own history.

Where a commit cites an earlier one, its author has said which piece of the past mattered. Each
such commit becomes a question, put to the commits before it.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from hardwon import Record, UsageError
from hardwon.kernel import Kernel, terms
from hardwon.plugin import Query
from hardwon_plugins.history.evidence import Evidence
from hardwon_plugins.history.index import CommitIndex, Past, paths_of
from hardwon_plugins.history.indexer import CommitIndexer
from hardwon_plugins.history.patch import FilePatch, parse_patch
from hardwon_plugins.history.rank import rank

HITS = 5
MIN_QUESTIONS = 10

_BATCH = 50


class Question(NamedTuple):
    """A commit that cites earlier ones.

    Attributes:
        commit: The citing commit.
        task: The query text: the commit's subject without the citation.
        cited: The commits that it cites, with the one that recall ranked best first.
        rank: Where recall put that one, or None if it was not among the first five.
        by_path: Whether one is among the five newest commits that share a file with it.
        by_bm25: Whether one is among the five best by plain BM25.
    """

    commit: Record
    task: str
    cited: tuple[Record, ...]
    rank: int | None
    by_path: bool
    by_bm25: bool

    def to_json(self) -> dict[str, Any]:
        cited = [{"id": each.id, "title": each.title} for each in self.cited]
        commit = {"id": self.commit.id, "title": self.commit.title}
        return self._asdict() | {"commit": commit, "cited": cited}


@dataclass(frozen=True)
class Replay:
    """The result of `replay`: what recall would have found for each citing commit.

    Attributes:
        commits: How many commits the history has.
        questions: The citing commits that were replayed, the oldest first.
        diff: Whether recall was also given each commit's diff.
    """

    commits: int
    questions: tuple[Question, ...]
    diff: bool = False

    @property
    def enough(self) -> bool:
        """Return whether there are enough citations for the rates to mean anything."""
        return len(self.questions) >= MIN_QUESTIONS

    @property
    def found(self) -> dict[str, int]:
        """Count the questions that `recall`, `path` and `bm25` each answered within five hits."""
        return {
            "recall": sum(each.rank is not None for each in self.questions),
            "path": sum(each.by_path for each in self.questions),
            "bm25": sum(each.by_bm25 for each in self.questions),
        }

    @property
    def rates(self) -> dict[str, float | None]:
        """Return `found` as fractions of the questions, or None if there are no questions."""
        asked = len(self.questions)
        return {name: round(n / asked, 4) if asked else None for name, n in self.found.items()}

    def to_json(self) -> dict[str, Any]:
        return {
            "commits": self.commits,
            "citations": len(self.questions),
            "diff": self.diff,
            "enough": self.enough,
            "rates": self.rates,
            "questions": [each.to_json() for each in self.questions],
        }


class Asked(NamedTuple):
    """A citing commit as a query, with the commits before it and the `cited` ones by row."""

    commit: Record
    query: Query
    patch: list[FilePatch]
    past: Past
    cited: dict[int, Record]


def replay_history(kernel: Kernel, *, limit: int | None = None, diff: bool = False) -> Replay:
    """Replay the newest `limit` citing commits, or all of them. With `diff`, use their diffs."""
    if limit is not None and limit < 1:
        raise UsageError("a replay needs a limit of at least 1")
    indexer = CommitIndexer(kernel)

    def run(index: CommitIndex) -> Replay:
        coverage = indexer.coverage(index)
        if diff and (gaps := coverage.gaps()):
            kernel.warn(gaps)
        asked = questions_of(indexer, index, limit=limit, diff=diff)
        return Replay(coverage.commits, tuple(map(answer, asked)), diff)

    return indexer.read(run, kernel.warn, seconds=math.inf)


def questions_of(
    indexer: CommitIndexer,
    index: CommitIndex,
    *,
    limit: int | None,
    diff: bool,
    reverts: bool = True,
) -> Iterator[Asked]:
    """Yield the newest `limit` citing commits as questions, oldest first."""
    commits = index.by_key(index.newest())
    rows = {commit.id: row for row, commit in commits.items()}
    citing = indexer.ask(lambda history: history.citations(list(commits.values())))
    citing = [each for each in citing if reverts or each[0].type != "revert"][-(limit or 0) :]
    for start in range(0, len(citing), _BATCH):
        batch = citing[start : start + _BATCH]
        keys = [commit.location for commit, _, _ in batch] if diff else []
        patches = {commit.id: patch for commit, patch in indexer.load(keys, 3)}
        for done, (commit, task, cited) in enumerate(batch, start + 1):
            files = paths_of(commit)
            # Also search under a renamed file's old name, which earlier commits use.
            renames = commit.extra.get("renames", {})
            files += [renames[path] for path in files if path in renames]
            yield Asked(
                commit,
                Query(task=task, files=tuple(dict.fromkeys(files))),
                list(parse_patch(patches.get(commit.id) or b"")),
                Past(index, before=rows[commit.id]),
                {rows[each.id]: each for each in cited},
            )
            indexer.progress("Replaying", done, len(citing))


def answer(asked: Asked) -> Question:
    """Put a question to recall, and to the two baselines."""

    def includes_cited(rows: Iterable[int]) -> bool:
        return not asked.cited.keys().isdisjoint(rows)

    past, query = asked.past, asked.query
    evidence = Evidence(past, query, asked.patch)
    hits, _ = rank(past, evidence, HITS, diff=bool(asked.patch))
    ranks = {row: place for place, row in enumerate(hits, 1)}
    cited = sorted(asked.cited, key=lambda row: ranks.get(row, HITS + 1))
    sharing = {row for path in query.files for row in evidence.touched.get(path, ())}
    return Question(
        commit=asked.commit,
        task=query.task,
        cited=tuple(asked.cited[row] for row in cited),
        rank=ranks.get(cited[0]),
        by_path=includes_cited(heapq.nlargest(HITS, sharing)),
        by_bm25=includes_cited(past.best_by_bm25(terms(query.task), HITS)),
    )
