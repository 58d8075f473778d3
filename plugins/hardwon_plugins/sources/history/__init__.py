"""The repository's own commits as read-only records. Each method imports what it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hardwon import GitError, Record
from hardwon.plugin import Warn, Workspace

if TYPE_CHECKING:
    from hardwon.plugin import Proposal
    from hardwon_plugins.sources.history.log import Log


class HistoryProvider:
    """A key is the hash of a commit that HEAD holds, the newest first. Merges are left out."""

    name = "history"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace
        self._opened: Log | None = None

    @property
    def _log(self) -> Log:
        from hardwon_plugins.sources.history.log import Log

        if self._workspace.git_dir is None:
            raise GitError(f"{self._workspace.root} is not in a git repository, so has no history")
        self._opened = self._opened or Log(self._workspace)
        return self._opened

    def scan(self) -> dict[str, str]:
        return self._log.versions()

    def load(self, key: str, warn: Warn) -> list[Record]:
        from hardwon_plugins.sources.history.messages import as_record

        return [as_record(self._log.commit(key))]

    def since(self, base: str) -> list[str]:
        """The keys of the commits that HEAD holds and `base` does not."""
        return self._log.since(base)

    def blame(self, base: str) -> Iterator[tuple[str, str]]:
        """The path and key of each commit that last wrote lines which now differ from `base`."""
        return self._log.blame(base)

    def citations(self, commits: Sequence[Record]) -> Iterator[tuple[Record, str, list[Record]]]:
        """Each commit that cites others, its subject less the citation, and those others."""
        from hardwon_plugins.sources.history.messages import citations

        return citations(commits)

    def lessons(self, commits: Sequence[Record]) -> list[Proposal]:
        """The few commits that are worth keeping as lessons."""
        from hardwon_plugins.sources.history.lessons import lessons

        return lessons(commits, set(self._workspace.files()))
