"""Rule files for coding agents: served where they are, and checked against the repository."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon_plugins.sources.rule_files.listing import RuleListing

if TYPE_CHECKING:
    from hardwon import Record
    from hardwon.plugin import Warn, Workspace
    from hardwon.results import DeadReference, Finding


class RuleFilesProvider:
    """Lists the sections of the scoped rule files. A key is a rule file's path from the root."""

    name = "rule-files"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace
        self._listing = RuleListing(workspace)

    def scan(self) -> dict[str, str]:
        return self._listing.versions()

    def load(self, key: str, warn: Warn) -> list[Record]:
        from hardwon_plugins.sources.rule_files.sections import read_sections

        return read_sections(self._workspace.root, key, warn)

    def dead_references(self, warn: Warn) -> dict[str, list[DeadReference]]:
        from hardwon_plugins.sources.rule_files.dead import find_dead_references

        return find_dead_references(self._workspace, warn)

    def check_sources(self, records: Sequence[Record]) -> dict[str, Finding]:
        from hardwon_plugins.sources.rule_files.passages import check_sources

        return check_sources(self._workspace, records)
