"""The hooks of the history feature. A new signal from history answers `hardwon_detect_change`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from hardwon import cli
from hardwon.kernel import replace
from hardwon.plugin import History
from hardwon_plugins import history

if TYPE_CHECKING:
    from hardwon import Recall
    from hardwon.kernel import Kernel
    from hardwon.plugin import Change, Query, Violation, Warn


def hardwon_providers() -> list[type]:
    from hardwon_plugins.history.provider import HistoryProvider

    return [HistoryProvider]


def hardwon_detect_change(kernel: Kernel, change: Change, warn: Warn) -> Iterable[Violation]:
    return history.undone_fixes(kernel, change, warn) if kernel.registry.with_role(History) else []


def hardwon_extra_hits(
    kernel: Kernel, recall: Recall, query: Query, sources: Collection[str], warn: Warn
) -> Recall | None:
    registry = kernel.registry
    configured = any(registry.config.entry(each.name) for each in registry.with_role(History))
    if "history" in sources or configured:
        return history.Commits(kernel).add_hits(recall, query, warn)
    return None


def hardwon_session_hits(
    kernel: Kernel, recall: Recall, query: Query, session: str, sent: Collection[str], edited: bool
) -> Recall | None:
    if edited and query.files and kernel.workspace.git_dir and kernel.registry.with_role(History):
        commits = history.commits_for_edits(kernel, session, query.files)
        return replace(recall, hits=(*commits, *recall.hits))
    return None


def hardwon_commands() -> Sequence[object]:
    return cli.lazy_commands(__name__, "Review and upkeep", "commands: replay")
