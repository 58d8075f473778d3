"""Every provider and renderer of ours passes `hardwon.testing`, and broken plugins do not."""

import contextlib
import json
import re
from dataclasses import replace

import pytest

import hardwon_local
from hardwon import Origin, Record
from hardwon.plugin import Listing, Proposal, Workspace
from hardwon.testing import check_learner, check_provider, check_renderer
from hardwon_mem0 import Mem0Provider
from hardwon_plugins import learners, renderers, sources
from hardwon_supermemory import SupermemoryProvider
from support import PROJECT

BUILT_IN = [*hardwon_local.hardwon_providers(), *sources.hardwon_providers()]
FACT = "---\nname: locks\ndescription: Lock order\n---\nTake the ledger lock first.\n"


def by_name(plugin):
    return plugin.name


@pytest.mark.parametrize("provider", [p for p in BUILT_IN if hasattr(p, "scan")], ids=by_name)
def test_a_built_in_provider_conforms(repo, home, provider):
    invariant = {"name": "Fail closed", "description": "Unknown users get nothing."}
    note = {"memory_id": "a" * 32, "content": "Use UTC.", "created_at": "2026-01-01T00:00:00Z"}
    repo.lesson("retry", "Retry uploads on 503.")
    repo.write(".codedecay/memory.json", json.dumps({"version": 1, "invariants": [invariant]}))
    repo.write(".teaagent/memory.jsonl", json.dumps(note))
    project = re.sub(r"[^A-Za-z0-9]", "-", str(repo.root))
    for folder in (f".claude/projects/{project}/memory", ".reasonix/memory/global"):
        repo.write(home / folder / "locks.md", FACT)
    repo.commit("Fix the double charge")
    made = provider(Workspace(repo.root), None)
    assert isinstance(made, Listing)
    check_provider(made)


def test_an_adapter_conforms(repo, service):
    adapter = {"mem0": Mem0Provider, "supermemory": SupermemoryProvider}[service.name]
    service.put("Another tool's note.")
    provider = adapter(Workspace(repo.root), adapter.Settings(**service.entry()))
    with contextlib.closing(provider):
        check_provider(provider)


@pytest.mark.parametrize("renderer", renderers.hardwon_renderers(), ids=by_name)
def test_a_built_in_renderer_conforms(renderer):
    check_renderer(renderer)


def test_the_postmortem_learner_conforms():
    (learner,) = [each for each in learners.hardwon_learners() if each.name == "postmortem"]
    check_learner(learner, PROJECT / "docs/examples/shop/docs/incidents/anonymous-admin.md")


class Sound:
    name = "sound"

    def __init__(self):
        self.rows = []

    def scan(self):
        return {record.id: record.digest for record in self.rows}

    def load(self, key, warn):
        return [record for record in self.rows if record.id == key]

    def save(self, record):
        Sound.delete(self, record)
        self.rows.append(record)
        return record

    def delete(self, record):
        self.rows = [each for each in self.rows if each.id != record.id]


@pytest.mark.parametrize(
    ("flaw", "promise"),
    [
        ({"save": lambda self, r: self.rows.append(r) or r}, "exactly once, not 2"),
        ({"save": lambda self, r: Sound.save(self, replace(r, origin=Origin()))}, "origin"),
        ({"save": lambda self, r: Sound.save(self, replace(r, body=r.body[:9]))}, "its body"),
        ({"save": lambda self, r: print("saved") or Sound.save(self, r)}, "prints nothing"),
        ({"scan": lambda self: {r.id: "1" for r in self.rows}}, "a version changes"),
        ({"delete": lambda self, r: None}, "removes the record"),
        ({"search": lambda self, query: self.rows}, "limit"),
        ({"search": lambda self, query: []}, "finds a record"),
        ({"name": "Loud"}, "lower case"),
    ],
)
def test_a_flawed_provider_is_told_its_broken_promise(flaw, promise):
    check_provider(Sound())
    with pytest.raises(AssertionError, match=promise):
        check_provider(type("Flawed", (Sound,), flaw)())


def test_an_empty_read_only_provider_does_not_pass_by_default(repo):
    with pytest.raises(AssertionError, match="at least one record"):
        check_provider(sources.hardwon_providers()[0](Workspace(repo.root), None))


def test_a_learner_that_reads_raw_bytes_does_not_pass(repo):
    class Raw:
        name = description = "raw"

        def understands(self, signal):
            return float(signal.path.read_bytes().startswith(b"LESSON"))

        def learn(self, signal):
            yield Proposal(Record(body=signal.text))

    with pytest.raises(AssertionError, match="UTF-16"):
        check_learner(Raw(), repo.write("sample.txt", "LESSON: lock the door.\n"))


def test_a_renderer_that_passes_escape_codes_on_does_not_pass():
    class Raw:
        name = "raw"

        def render(self, result):
            return "".join(hit.record.title for hit in result.hits)

    with pytest.raises(AssertionError, match="terminal"):
        check_renderer(Raw())
