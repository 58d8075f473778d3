"""The hooks of the leads feature."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    from hardwon.plugin import AgentTool


def hardwon_leads() -> list[object]:
    from hardwon_plugins.leads.sources.commits import CommitLeads
    from hardwon_plugins.leads.sources.documents import DocumentLeads
    from hardwon_plugins.leads.sources.reviews import ReviewLeads
    from hardwon_plugins.leads.sources.rules import RuleLeads
    from hardwon_plugins.leads.sources.sessions import SessionLeads

    return [CommitLeads(), ReviewLeads(), SessionLeads(), DocumentLeads(), RuleLeads()]


def hardwon_tools() -> Iterable[AgentTool]:
    from hardwon_plugins.leads.tools import TOOLS

    return TOOLS


def hardwon_commands() -> Sequence[object]:
    return cli.lazy_commands(__name__, "New lessons", "commands: leads")
