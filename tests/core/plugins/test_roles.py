"""A third party's provider may do what a built-in one does."""

import sys
import threading

from hardwon import Record
from support import ids
from support.setups import configure, install_plugin

PINS = "def pins(self, warn): return [('terms.md', self.root / 'my-pins')]"
HISTORY = """\
def tip(self): return "r7", ""
def log(self, tip, without="", limit=None): return ["r7"]
def read(self, keys, context):
    return [(Record(id=key, type="fix", title="Fix the upload race"), b"") for key in keys]
def touching(self, keys, paths): return []
def own(self): return []
def pending(self, base, paths): return b""
def citations(self, commits): return []
def lessons(self, commits): return [Proposal(Record(body=c.title)) for c in commits]
"""


def test_a_trusted_provider_supplies_pins_and_instructions(repo, plugin):
    repo.write("terms.md", "A payout is a transfer to a seller.")
    name = plugin(
        f"{PINS}\ndef instruct(self, line, scope): pass\n"
        "def instructions(self, warn): return [(self.root / 'RULES', 'project', 'Use cents.')]"
    )
    configure(repo, name, trust=False, timeout=60)
    assert repo.run("context").stdout == ""
    assert name not in sys.modules
    assert "InstructionSource, PinSource" in repo.run("trust", "--yes").stdout
    context = repo.run("context").stdout
    assert ("Use cents." in context, "transfer to a seller" in context) == (True, True)
    assert repo.json("recall", "x", "--external")["warnings"] == []


def test_a_role_that_a_provider_gains_needs_new_consent(repo, plugin, site):
    repo.write("terms.md", "Terms.")
    name = plugin("def search(self, query): return []")
    configure(repo, name, timeout=60)
    sys.modules[name].Provider.pins = lambda self, warn: [("terms.md", self.root / "my-pins")]
    assert repo.json("pin", "list")["pins"] == []
    repo.run("trust", "--yes")
    assert [pin["path"] for pin in repo.json("pin", "list")["pins"]] == ["terms.md"]


def test_a_role_that_hangs_costs_one_warning(repo, plugin):
    configure(repo, {"provider": plugin("def pins(self, warn): time.sleep(60)"), "timeout": 0.1})
    (warning,) = repo.json("pin", "list")["warnings"]
    assert "did not answer in time" in warning


def test_a_trusted_provider_takes_the_place_of_gits_history(repo, plugin):
    repo.commit("Fix the upload in git")
    configure(repo, plugin(HISTORY, "from hardwon.plugin import Proposal"), timeout=60)
    (hit,) = repo.json("recall", "upload")["hits"]
    assert (hit["record"]["id"], hit["record"]["tier"]) == ("r7", "history")
    (proposal,) = repo.json("learn", "--git")["proposals"]
    assert proposal["record"]["title"] == "Fix the upload race"


def test_a_provider_passed_to_open_stays_on_the_callers_thread(repo):
    threads = set()

    class Mine:
        name = "mine"

        def scan(self):
            threads.add(threading.current_thread())
            return {"a": "1"}

        def load(self, key, warn):
            threads.add(threading.current_thread())
            return [Record(id=key, body="Uploads need a checksum.")]

    with repo.open(providers=[Mine()]) as memory:
        assert ids(memory.recall("uploads", external=True)) == ["a"]
        assert len(memory.extensions.pull("mine").proposals) == 0
    assert threads == {threading.current_thread()}


def test_a_renderer_gets_no_favour_from_its_modules_name(repo, site):
    source = """
        import time
        from hardwon import hookimpl
        class Slow:
            __module__, name, default_timeout = "hardwon_plugins.slow", "slow", 0.05
            def render(self, result): time.sleep(60)
        @hookimpl
        def hardwon_renderers(): return [Slow()]
    """
    install_plugin(site, "slow_renderer", source)
    configure(repo, plugins=["slow_renderer"], trust=False)
    assert "in time (0.05 s)" in repo.run("recall", "x", "--format", "slow", code=1).stderr
