"""Every built-in learner, renderer and provider passes `hardwon.testing`. Flawed ones do not."""

import contextlib
import json
import re
from dataclasses import replace

import pytest

from hardwon import Origin, Record
from hardwon.kernel import Plugins
from hardwon.plugin import (
    FailureRuleSource,
    History,
    InstructionSource,
    Listing,
    PinSource,
    Proposal,
    Workspace,
)
from hardwon.testing import check_learner, check_provider, check_renderer
from hardwon_mem0 import Mem0Provider
from hardwon_plugins.history.provider import HistoryProvider
from hardwon_plugins.renderers import plugin as renderers
from hardwon_plugins.rule_files.instructions import InstructionsProvider
from hardwon_plugins.sharing.copies import CopiesProvider
from hardwon_supermemory import SupermemoryProvider
from support import PROJECT, Repo

BUILT_IN = Plugins(None).built_in("providers", pytest.fail)
LEARNERS = Plugins(None).built_in("learners", pytest.fail)
FACT = "---\nname: locks\ndescription: Lock order\n---\nTake the ledger lock first.\n"
INVARIANT = {"name": "Fail closed", "description": "Unknown users get nothing."}
NOTE = {"memory_id": "a" * 32, "content": "Use UTC.", "created_at": "2026-01-01T00:00:00Z"}
PIN = {"file_path": "src/pay.py", "pinned_at": 1767225600}
PROTOCOLS = (Listing, History, InstructionSource, PinSource, FailureRuleSource)
IMPLEMENTS = {
    "local": {Listing, PinSource},
    "teaagent": {Listing, PinSource, FailureRuleSource},
    "history": {History},
    "instructions": {InstructionSource},
}

ADR = """# 1. Keep money in integers

## Status

Accepted

## Context

Floats lost a cent in `src/pay.py`.

## Decision

We will store every amount in cents.
"""
JUNIT = """<testsuite name="pay" tests="1" failures="1">
<testcase classname="tests.test_pay" name="test_once" file="src/pay.py">
<failure message="assert 2 == 1">The card was charged twice.</failure>
</testcase>
</testsuite>
"""
CI_LOG = """=========================== short test summary info ============================
FAILED tests/test_pay.py::test_once - assert 2 == 1
========================= 1 failed, 3 passed in 0.12s ==========================
"""
FINDING = {
    "ruleId": "sql-injection",
    "level": "error",
    "message": {"text": "A query is built from user input."},
    "locations": [{"physicalLocation": {"artifactLocation": {"uri": "src/pay.py"}}}],
}
SARIF = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan"}}, "results": [FINDING]}]}
PULL = {
    "number": 7,
    "title": "Fix the double charge",
    "body": "The bank retries webhooks, so each event id must be stored before it is paid.",
    "mergedAt": "2026-01-01T00:00:00Z",
    "files": [{"path": "src/pay.py"}],
}
POSTMORTEM = (PROJECT / "docs/examples/shop/docs/incidents/anonymous-admin.md").read_text("utf-8")
# For each learner, its samples: the path, the content, and whether there is anything to learn.
SAMPLES = {
    "own-output": [("report.json", {"hits": []}, False)],
    "postmortem": [("docs/incidents/admin.md", POSTMORTEM, True)],
    "adr": [("docs/adr/0001-cents.md", ADR, True)],
    "rules": [("AGENTS.md", "# Rules\n\n- Never use floats for money in `src/pay.py`.\n", True)],
    "codeowners": [(".github/CODEOWNERS", "src/ @shop/payments\n", True)],
    "junit": [("junit.xml", JUNIT, True)],
    "sarif": [("scan.sarif", SARIF, True)],
    "github": [("pull.json", PULL, True), ("none.json", [], False)],
    "codedecay": [("ci.json", {"ciFailures": [{"job": "unit", "message": "Paid twice."}]}, True)],
    "ci-log": [("ci.log", CI_LOG, True)],
    "teaagent": [
        (".teaagent/memory.jsonl", NOTE, True),
        (".teaagent/memory/pinned.json", [PIN], True),
        (".teaagent/runs/1.jsonl", {"event": "start"}, False),
    ],
    "facts": [("facts/locks.md", FACT, True), ("facts/.archive/locks.md", FACT, False)],
    "codedecay-import": [("memory.json", {"version": 1, "invariants": [INVARIANT]}, True)],
    "json-lines": [("all.jsonl", '{"title": "Use UTC"}\n{"body": "Retry on 503."}\n', True)],
}


def by_name(plugin):
    return plugin.name


@pytest.fixture
def workspace(repo, home, tmp_path):
    """A repository with something in it for every built-in provider."""
    rules = {"custom_rules": [{"trigger": "test_refactor", "action": "warn"}]}
    repo.lesson("retry", "Retry uploads on 503.")
    repo.write(".hardwon/pins.txt", "src/pay.py\n")
    repo.write("AGENTS.md", "- Keep commits small.\n")
    repo.write("src/AGENTS.md", "## Money\n\n- Keep amounts as whole cents.\n")
    source = Repo.create(tmp_path / "source")
    source.lesson("utc", "Store times in UTC.")
    source.commit()
    repo.write(".hardwon/config.yml", "extends: [{name: org, repo: ../source}]\n")
    repo.run("update", "--apply")
    repo.write(".codedecay/memory.json", json.dumps({"version": 1, "invariants": [INVARIANT]}))
    repo.write(".teaagent/memory.jsonl", json.dumps(NOTE))
    repo.write(".teaagent/memory/pinned.json", json.dumps([PIN]))
    repo.write(".teaagent/config.json", json.dumps({"memory": {"auto_invalidation": rules}}))
    project = re.sub(r"[^A-Za-z0-9]", "-", str(repo.root))
    for folder in (f".claude/projects/{project}/memory", ".reasonix/memory/global"):
        repo.write(home / folder / "locks.md", FACT)
    repo.write("src/pay.py", "charges = 2\n")
    culprit = repo.commit("Add payments")
    repo.write("src/pay.py", "charges = 1\n")
    repo.commit(f"Fix the double charge\n\nIt was introduced in {culprit}.")
    return Workspace(repo.root)


@pytest.mark.parametrize("provider", BUILT_IN, ids=by_name)
def test_a_built_in_provider_conforms(workspace, provider):
    made = provider(workspace, None)
    implemented = {protocol for protocol in PROTOCOLS if isinstance(made, protocol)}
    assert implemented == IMPLEMENTS.get(provider.name, {Listing})
    check_provider(made)


@pytest.mark.parametrize("learner", LEARNERS, ids=by_name)
def test_a_built_in_learner_conforms(repo, learner):
    assert learner.name in SAMPLES, "give the new learner a sample"
    repo.write("src/pay.py", "charges = 1\n")
    for path, content, learns in SAMPLES[learner.name]:
        text = content if isinstance(content, str) else json.dumps(content)
        sample = repo.write(path, text)
        check_learner(learner, sample, repository=repo.root, learns=learns)
        assert sample.read_bytes() == text.encode()


def test_an_adapter_conforms(repo, service):
    adapter = {"mem0": Mem0Provider, "supermemory": SupermemoryProvider}[service.name]
    service.put("Another tool's note.")
    provider = adapter(Workspace(repo.root), adapter.Settings(**service.entry()))
    with contextlib.closing(provider):
        check_provider(provider)


@pytest.mark.parametrize("renderer", renderers.hardwon_renderers(), ids=by_name)
def test_a_built_in_renderer_conforms(renderer):
    check_renderer(renderer)


def test_a_learner_can_be_checked_on_a_sample_alone():
    (learner,) = [each for each in LEARNERS if each.name == "postmortem"]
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
        ({"pins": lambda self, warn: []}, "at least one"),
        ({"pins": lambda self, warn: [("src/pay.py", "pins.txt")]}, "Path. pair"),
        ({"failure_rules": lambda self: [{"action": "warn"}]}, "a trigger"),
        ({"failure_rules": lambda self: [{"trigger": "file_change", "action": "drop"}]}, "action"),
    ],
)
def test_a_flawed_provider_is_told_its_broken_promise(flaw, promise):
    check_provider(Sound())
    with pytest.raises(AssertionError, match=promise):
        check_provider(type("Flawed", (Sound,), flaw)())


@pytest.mark.parametrize(
    ("flaw", "promise"),
    [
        ({"log": lambda self, *tips: HistoryProvider.log(self, *tips)[::-1]}, "newest first"),
        ({"log": lambda self, tip, *_: HistoryProvider.log(self, tip)}, "the later commits"),
        ({"touching": lambda self, keys, paths: [keys[0][:12]]}, "known keys"),
        ({"read": lambda self, keys, _: HistoryProvider.read(self, keys[:1], 0)}, "for each key"),
        ({"citations": lambda self, commits: [(commits[0], "", commits[1:])]}, "only earlier"),
        ({"lessons": lambda self, commits: commits}, "returns Proposals"),
        ({"lessons": lambda self, commits: [Proposal(Record())]}, "records are valid"),
    ],
)
def test_a_flawed_history_is_told_its_broken_promise(workspace, flaw, promise):
    with pytest.raises(AssertionError, match=promise):
        check_provider(type("Flawed", (HistoryProvider,), flaw)(workspace))


def overwrite(self, line, scope):
    path = InstructionsProvider.instruct(self, line, scope)
    path.write_text(line, "utf-8")
    return path


@pytest.mark.parametrize(
    ("flaw", "promise"),
    [
        ({"instruct": overwrite}, "keeps the earlier"),
        ({"instruct": lambda self, line, scope: PROJECT / "AGENTS.md"}, "the file it added to"),
        ({"instructions": lambda self, warn: [(PROJECT, "team", "Be kind.")]}, "scope is known"),
    ],
)
def test_a_flawed_instruction_source_is_told_its_broken_promise(workspace, flaw, promise):
    with pytest.raises(AssertionError, match=promise):
        check_provider(type("Flawed", (InstructionsProvider,), flaw)(workspace))


def test_a_provider_that_offers_nothing_does_not_pass():
    with pytest.raises(AssertionError, match="lists or searches"):
        check_provider(type("Idle", (), {"name": "idle"})())


class FolderLearner:
    """Knows its input by the folder that it is in."""

    name = description = "folder"

    def understands(self, signal):
        return float(signal.name.startswith("lessons/"))

    def learn(self, signal):
        return [Proposal(Record(body="Lock the door."))]


@pytest.mark.parametrize(
    ("flaw", "learns", "promise"),
    [
        ({"learn": lambda self, signal: []}, True, "gives a lesson"),
        ({}, False, "gives no lesson"),
        ({"understands": lambda self, signal: 0}, False, "is understood"),
        ({"understands": lambda self, signal: 2}, True, "from 0 to 1"),
        ({"learn": lambda self, signal: [Record(body="Lock it.")]}, True, "returns Proposals"),
        ({"pins": lambda self, signal: [signal.path]}, True, "paths as strings"),
        (
            {"understands": lambda s, i: b"door" in i.path.read_bytes(), "learn": lambda s, i: []},
            False,
            "UTF-16",
        ),
    ],
)
def test_a_flawed_learner_is_told_its_broken_promise(repo, flaw, learns, promise):
    sample = repo.write("lessons/door.txt", "Lock the door.\n")
    check_learner(FolderLearner(), sample, repository=repo.root)
    flawed = type("Flawed", (FolderLearner,), flaw)()
    with pytest.raises(AssertionError, match=promise):
        check_learner(flawed, sample, repository=repo.root, learns=learns)


def test_broken_input_reaches_a_learner_that_needs_its_folder(repo):
    class Fragile(FolderLearner):
        def learn(self, signal):
            return [Proposal(Record(**json.loads(signal.text)))]

    sample = repo.write("lessons/door.json", '{"body": "Lock the door."}')
    with pytest.raises(json.JSONDecodeError):
        check_learner(Fragile(), sample, repository=repo.root)


def test_an_empty_read_only_provider_does_not_pass_by_default(repo):
    with pytest.raises(AssertionError, match="at least one record"):
        check_provider(CopiesProvider(Workspace(repo.root), None))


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
