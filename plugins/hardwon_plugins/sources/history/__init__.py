"""The repository's own commits as read-only records. Imports are lazy, for the hook's sake."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hardwon import GitError, Record
from hardwon.plugin import Warn, Workspace

if TYPE_CHECKING:
    from hardwon.plugin import Proposal
    from hardwon_plugins.sources.history.log import GitLog


class HistoryProvider:
    """Implements `hardwon.plugin.History` for the commits reachable from HEAD, except merges."""

    name = "history"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace

    @cached_property
    def _log(self) -> GitLog:
        from hardwon_plugins.sources.history.log import GitLog

        if self._workspace.git_dir is None:
            raise GitError(f"{self._workspace.root} is not in a git repository, so has no history")
        return GitLog(self._workspace)

    def scan(self) -> dict[str, str]:
        return self._log.versions()

    def load(self, key: str, warn: Warn) -> list[Record]:
        from hardwon_plugins.sources.history.messages import to_record

        return [to_record(self._log.commit(key))]

    def since(self, base: str) -> list[str]:
        return self._log.since(base)

    def blame(self, base: str) -> Iterator[tuple[str, str]]:
        return self._log.blame(base)

    def citations(self, commits: Sequence[Record]) -> Iterator[tuple[Record, str, list[Record]]]:
        from hardwon_plugins.sources.history.messages import find_citations

        return find_citations(commits)

    def lessons(self, commits: Sequence[Record]) -> list[Proposal]:
        from hardwon_plugins.sources.history.lessons import find_lessons

        return find_lessons(commits, set(self._workspace.files()))
