"""The repository's own commits as read-only records. Imports are lazy, for the hook's sake."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hardwon import GitError, Record
from hardwon.plugin import Workspace

if TYPE_CHECKING:
    from hardwon.plugin import Proposal
    from hardwon_plugins.history.log import GitLog


class HistoryProvider:
    """Implements `hardwon.plugin.History` for the commits reachable from HEAD, except merges."""

    name = "history"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace

    @cached_property
    def _log(self) -> GitLog:
        from hardwon_plugins.history.log import GitLog

        if self._workspace.git_dir is None:
            raise GitError(f"{self._workspace.root} is not in a git repository, so has no history")
        return GitLog(self._workspace)

    def tip(self) -> tuple[str, str]:
        head, boundary = self._log.tip()
        return head, " ".join(boundary)

    def log(self, tip: str, without: str = "", limit: int | None = None) -> list[str]:
        return self._log.hashes(tip, without, limit)

    def read(self, keys: Sequence[str], context: int | None) -> list[tuple[Record, bytes | None]]:
        from hardwon_plugins.history.messages import to_record

        commits = self._log.commits(keys)
        patches = {} if context is None else self._log.patches(commits, context)
        return [(to_record(commit), patches.get(commit.hash)) for commit in commits]

    def touching(self, keys: Sequence[str], paths: Sequence[str]) -> list[str]:
        return self._log.touching(keys, paths)

    def own(self) -> list[str]:
        return self._log.own()

    def pending(self, base: str, paths: Sequence[str]) -> bytes:
        return self._log.pending(base, paths)

    def citations(self, commits: Sequence[Record]) -> Iterator[tuple[Record, str, list[Record]]]:
        from hardwon_plugins.history.messages import find_citations

        return find_citations(commits)

    def lessons(self, commits: Sequence[Record]) -> Iterator[Proposal]:
        from hardwon_plugins.history.learning.lessons import find_lessons
        from hardwon_plugins.history.learning.partners import find_partners

        present = set(self._workspace.files())
        yield from find_partners(commits, present)
        yield from find_lessons(commits, present, self._workspace, self._patches)

    def _patches(self, commits: Sequence[Record]) -> dict[str, bytes | None]:
        hashes = [commit.origin.revision or commit.id for commit in commits]
        return {record.id: patch for record, patch in self.read(hashes, 3)}
