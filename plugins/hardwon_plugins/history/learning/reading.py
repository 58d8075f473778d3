"""Asking the history provider for lessons from the newest commits."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon import UsageError
from hardwon.kernel import Kernel
from hardwon.plugin import Proposal
from hardwon_plugins.history.indexer import CommitIndexer

DEFAULT_COMMITS = 5000
DEFAULT_LESSONS = 25


class HistoryRead(NamedTuple):
    """How far back `learn(git=True)` looked.

    Attributes:
        commits: How many commits were read.
        since: The date of the oldest of them.
        more_commits: Whether there are older ones.
        more_lessons: Whether the limit left lessons out.
        shallow: Whether the clone lacks older commits.
    """

    commits: int
    since: str | None
    more_commits: bool
    more_lessons: bool
    shallow: bool


def learn_from_history(
    kernel: Kernel, commits: int | None, limit: int | None
) -> tuple[list[Proposal], HistoryRead]:
    """Return the best `limit` lessons of the newest `commits` commits, and any proposed guards."""
    commits = DEFAULT_COMMITS if commits is None else commits
    limit = DEFAULT_LESSONS if limit is None else limit
    if commits < 1 or limit < 1:
        raise UsageError("the number of commits and the limit must be at least 1")
    indexer = CommitIndexer(kernel)
    tip, boundary = indexer.ask(lambda history: history.tip())
    listed = indexer.ask(lambda history: history.log(tip, "", commits + 1)) if tip else []
    keys = listed[:commits][::-1]
    records = indexer.records(keys)
    found = indexer.ask(lambda history: _first(history.lessons(records), limit + 1))
    kept = list(_first(found, limit))
    since = (records[0].created or "")[:10] if records else ""
    more_commits, more_lessons = len(listed) > len(keys), len(found) > len(kept)
    kept.sort(key=lambda proposal: -(proposal.record.confidence or 0))
    return kept, HistoryRead(len(keys), since or None, more_commits, more_lessons, bool(boundary))


def _first(proposals: Iterable[Proposal], limit: int) -> Iterator[Proposal]:
    """Yield proposals until `limit` of them were about a commit, and no pair of files."""
    for proposal in proposals:
        yield proposal
        limit -= not any("together" in guard for guard in proposal.record.guards)
        if not limit:
            return
