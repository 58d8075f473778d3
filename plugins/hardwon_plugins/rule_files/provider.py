"""Rule files for coding agents: served where they are, and checked against the repository."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon_plugins.rule_files.listing import RuleListing

if TYPE_CHECKING:
    from hardwon import Record
    from hardwon.plugin import Warn, Workspace


class RuleFilesProvider:
    """Lists the sections of the scoped rule files. A key is a rule file's path from the root."""

    name = "rule-files"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace
        self._listing = RuleListing(workspace)

    def scan(self) -> dict[str, str]:
        return self._listing.versions()

    def load(self, key: str, warn: Warn) -> list[Record]:
        from hardwon_plugins.rule_files.sections import read_sections

        return read_sections(self._workspace.root, key, warn)
