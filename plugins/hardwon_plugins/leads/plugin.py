"""Registers the built-in sources of leads."""

from hardwon.plugin import hookimpl


@hookimpl
def hardwon_leads() -> list[object]:
    from hardwon_plugins.leads.commits import CommitLeads
    from hardwon_plugins.leads.documents import DocumentLeads
    from hardwon_plugins.leads.reviews import ReviewLeads
    from hardwon_plugins.leads.sessions import SessionLeads

    return [CommitLeads(), ReviewLeads(), SessionLeads(), DocumentLeads()]
