"""Measuring recall on a repository's own history.

Where a commit cites an earlier one, its author has said which piece of the past mattered. Each
such commit becomes a question, put to an index that holds only the commits before it.
"""

import contextlib
import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from hardwon._base.errors import UsageError
from hardwon._history.search import Commits, rank_commits
from hardwon._model.matching import fold_path
from hardwon._model.record import Record
from hardwon._model.results import Query
from hardwon._recall.terms import terms
from hardwon._store.index import Entry, Index
from hardwon._store.store import Store

HITS = 5
MIN_QUESTIONS = 10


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
    """

    commits: int
    questions: tuple[Question, ...]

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
            "enough": self.enough,
            "rates": self.rates,
            "questions": [each.to_json() for each in self.questions],
        }


def replay(store: Store, *, limit: int | None = None) -> Replay:
    """Replay the newest `limit` citing commits, or all of them."""
    if limit is not None and limit < 1:
        raise UsageError("a replay needs a limit of at least 1")
    history = Commits(store)
    commits = history.all()
    citing = history.ask(lambda provider: provider.citations(commits))[-(limit or 0) :]
    citations = {commit.id: (task, cited) for commit, task, cited in citing}
    questions = []
    past = Index.in_memory()
    with contextlib.closing(past.db):
        past.db.execute("BEGIN")
        for done, commit in enumerate(commits if citations else (), 1):
            if commit.id in citations:
                past.update_totals()
                questions.append(_replay_commit(past, commit, *citations[commit.id]))
            past.add(commit, commit.id, searchable=True)
            store.progress("Replaying", done, len(commits))
    return Replay(len(commits), tuple(questions))


def _replay_commit(past: Index, commit: Record, task: str, cited: list[Record]) -> Question:
    def includes_cited(entries: Iterable[Entry]) -> bool:
        return any(entry.id == each.id for entry in entries for each in cited)

    files = [pattern.lstrip("/") for pattern in commit.files]
    # Also search under a renamed file's old name, which earlier commits use.
    renames = commit.extra.get("renames", {})
    files += [renames[path] for path in files if path in renames]
    hits = rank_commits(past, Query(task=task, files=tuple(dict.fromkeys(files)))).ranked[:HITS]
    ranks = {hit.entry.id: rank for rank, hit in enumerate(hits, 1)}
    cited = sorted(cited, key=lambda each: ranks.get(each.id, HITS + 1))

    sharing = {row for _, _, rows in past.facet_rows("file", map(fold_path, files)) for row in rows}
    scores = past.bm25(terms(task))
    by_path = includes_cited(past.entries(heapq.nlargest(HITS, sharing)))
    by_bm25 = includes_cited(
        past.entries(heapq.nlargest(HITS, scores, key=lambda r: (scores[r], r)))
    )
    return Question(commit, task, tuple(cited), ranks.get(cited[0].id), by_path, by_bm25)
