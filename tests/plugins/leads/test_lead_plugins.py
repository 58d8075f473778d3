from support import setups
from support.fixes import commit_fix

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PLUGIN = f"""
    from hardwon.plugin import Lead, hookimpl

    class Tickets:
        name = "tickets"
        def leads(self, search):
            text = "Refunds failed with {TOKEN}. " + "And so on. " * 9000
            yield Lead(id="../T 1", kind="ticket", source="T", text=text, files=["no.py"], score=1)

    class Broken:
        name = "broken"
        def leads(self, search):
            return [1 / 0]

    @hookimpl
    def hardwon_leads():
        return [Broken(), Tickets()]
"""


def test_a_plugins_leads_are_made_safe_and_a_broken_source_costs_one_warning(repo, site):
    setups.install_plugin(site, "ticket_leads", PLUGIN)
    repo.write(".hardwon/config.yml", "plugins: [ticket_leads]\n")
    fix = commit_fix(repo)
    found = repo.json("leads")
    ticket, commit = found["leads"]
    assert (ticket["kind"], ticket["files"], commit["id"]) == ("ticket", [], fix)
    assert ticket["id"].isalnum()
    assert len(ticket["text"]) < 20_000
    assert TOKEN not in ticket["text"]
    [warning] = found["warnings"]
    assert '"broken" failed' in warning
