"""Registers the built-in providers, and the sources of leads."""

from hardwon.plugin import hookimpl
from hardwon_plugins.compat.codedecay.provider import CodeDecayProvider
from hardwon_plugins.compat.reasonix.provider import ClaudeFactsProvider, ReasonixProvider
from hardwon_plugins.compat.teaagent.provider import TeaAgentProvider
from hardwon_plugins.sources.copies import CopiesProvider
from hardwon_plugins.sources.history import HistoryProvider
from hardwon_plugins.sources.instructions import InstructionsProvider
from hardwon_plugins.sources.rule_files import RuleFilesProvider


@hookimpl
def hardwon_providers() -> list[type]:

    return [
        CopiesProvider,
        CodeDecayProvider,
        TeaAgentProvider,
        ReasonixProvider,
        ClaudeFactsProvider,
        InstructionsProvider,
        RuleFilesProvider,
        HistoryProvider,
    ]


@hookimpl
def hardwon_leads() -> list[object]:
    from hardwon_plugins.leads.commits import CommitLeads
    from hardwon_plugins.leads.documents import DocumentLeads
    from hardwon_plugins.leads.reviews import ReviewLeads
    from hardwon_plugins.leads.sessions import SessionLeads

    return [CommitLeads(), ReviewLeads(), SessionLeads(), DocumentLeads()]
