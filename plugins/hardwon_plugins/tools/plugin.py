"""Registers the tools that read and write records."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon.plugin import AgentTool


def hardwon_tools() -> Iterable[AgentTool]:
    from hardwon_plugins.tools.records import TOOLS

    return TOOLS
