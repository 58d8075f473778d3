"""The repository's own commits as read-only records. Imports are lazy, for the hook's sake."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hardwon import Record
from hardwon_plugins.history.log import GitLog

if TYPE_CHECKING:
    from hardwon.plugin import Proposal, Workspace


class HistoryProvider(GitLog):
    """Implements `hardwon.plugin.History` for the commits reachable from HEAD, except merges."""

    name = "history"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        super().__init__(workspace)

    def read(self, keys: Sequence[str], context: int | None) -> list[tuple[Record, bytes | None]]:
        from hardwon_plugins.history.messages import to_record

        commits = self.commits(keys)
        patches = {} if context is None else self.patches(commits, context)
        return [(to_record(commit), patches.get(commit.hash)) for commit in commits]

    def citations(self, commits: Sequence[Record]) -> Iterator[tuple[Record, str, list[Record]]]:
        from hardwon_plugins.history.messages import find_citations

        return find_citations(commits)

    def lessons(self, commits: Sequence[Record]) -> Iterator[Proposal]:
        from hardwon_plugins.history.learning.lessons import find_lessons
        from hardwon_plugins.history.learning.partners import find_partners

        present = set(self._workspace.files())
        yield from find_partners(commits, present)
        yield from find_lessons(commits, present, self._workspace, self._patches_by_id)

    def _patches_by_id(self, commits: Sequence[Record]) -> dict[str, bytes | None]:
        hashes = [commit.origin.revision or commit.id for commit in commits]
        return {record.id: patch for record, patch in self.read(hashes, 3)}
