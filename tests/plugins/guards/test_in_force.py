"""Which guards are in force, and that a change cannot weaken those that judge it."""

import io
import json

import pytest

from hardwon import LifecycleError, Record, UsageError
from support import ids
from support.guards import guarded, places
from support.setups import configure, install_plugin

BLOCK = {"forbid": "eval", "action": "block"}
LESSON = ".hardwon/memory/rule.md"


def weaken(repo):
    repo.lesson("rule", "Keep to the rule.", guards=[BLOCK | {"exclude": "*"}])


WEAKENINGS = [
    weaken,
    lambda repo: (repo.root / LESSON).unlink(),
    lambda repo: repo.lesson("rule", "Keep to the rule.", guards=[BLOCK], files=["docs/*"]),
    lambda repo: repo.lesson("rule", "Keep to the rule.", guards=[{"forbid": "eval"}]),
    lambda repo: repo.lesson("rule", "Keep to the rule.", guards=[BLOCK], status="proposed"),
    lambda repo: repo.lesson("rule", "Keep to the rule.", guards=[BLOCK], expires="2020-01-01"),
]


@pytest.mark.parametrize("change", WEAKENINGS)
def test_an_edited_or_deleted_guard_holds_as_at_head(repo, change):
    guarded(repo, BLOCK)
    change(repo)
    repo.write("a.py", "eval(x)\n")
    assert len(repo.json("check", code=1)["findings"]) == 1


@pytest.mark.parametrize(
    "change",
    [
        *WEAKENINGS,
        lambda repo: repo.run("revoke", "rule"),
        lambda repo: repo.lesson("newer", "Anything goes.", supersedes=["rule"]),
    ],
)
def test_a_branch_is_judged_by_the_guards_at_its_base(repo, change):
    guarded(repo, BLOCK)
    repo.git("switch", "--quiet", "--create", "topic")
    change(repo)
    repo.write("a.py", "eval(x)\n")
    repo.commit()
    repo.run("check", "--diff", "main", code=1)


def test_a_guard_that_the_base_gained_after_the_branch_began_counts(repo):
    repo.commit()
    repo.git("branch", "topic")
    guarded(repo, BLOCK, {"old.py": "eval(old)\n"})
    repo.git("switch", "--quiet", "topic")
    repo.write("a.py", "eval(x)\n")
    assert places(repo, diff="main") == [("a.py", 1)]


def test_a_branch_cannot_move_its_files_out_of_a_guarded_area(repo):
    guarded(repo, BLOCK, {".hardwon/config.yml": "areas: {pay: [pay/*]}"}, areas=["pay"])
    repo.write(".hardwon/config.yml", "areas: {pay: [nowhere/*]}")
    repo.write("pay/a.py", "eval(x)\n")
    assert places(repo, diff="main") == places(repo) == [("pay/a.py", 1)]


def test_revoking_a_lesson_ends_its_guard_at_once(repo):
    guarded(repo, BLOCK)
    repo.write("a.py", "eval(x)\n")
    repo.run("revoke", "rule")
    assert places(repo) == []


def test_approval_covers_the_guards_and_leaves_the_digest_alone(repo, memory):
    repo.write("a.py", "eval(x)\n")
    proposal = memory.remember("No eval.", guards=BLOCK, by="agent", tier="project")
    assert places(repo) == []
    with pytest.raises(LifecycleError, match="while you were reading"):
        memory.approve(proposal.id, digest=proposal.digest, guards_digest="")
    approved = memory.approve(proposal.id)
    assert approved.review.digest == Record(title="No eval.", body="No eval.").digest
    assert places(repo) == [("a.py", 1)]

    memory.edit(proposal.id, guards=[{"forbid": "x"}])
    checked = memory.check()
    assert (list(checked.findings), "off until" in checked.warnings[0]) == ([], True)
    assert ids(memory.recall("eval")) == [proposal.id]
    memory.approve(proposal.id)
    assert places(repo) == [("a.py", 1)]


def test_a_guard_on_a_record_that_was_approved_without_it_is_off(repo):
    digest = Record(title="Keep to the rule.", body="Keep to the rule.").digest
    guarded(repo, BLOCK, review={"status": "approved", "digest": digest})
    repo.write("a.py", "eval(x)\n")
    assert repo.json("check")["findings"] == []
    assert repo.json("review")["queue"][0]["reason"] == "guards"
    repo.run("approve", "rule")
    repo.run("check", code=1)


def test_an_agents_private_guard_only_warns(repo, memory):
    memory.remember("No eval.", guards=BLOCK, by="agent")
    repo.write("a.py", "eval(x)\n")
    (finding,) = repo.json("check", "--strict")["findings"]
    assert finding["action"] == "warn"


def test_an_agent_cannot_change_the_guards_of_its_approved_proposal(memory):
    first = memory.approve(memory.remember("No eval.", guards=BLOCK, by="agent", tier="project").id)
    second = memory.remember("No eval.", guards={"forbid": "x"}, by="agent", tier="project")
    assert (second.id != first.id, second.status) == (True, "proposed")
    assert memory.get(first.id).guards == (BLOCK,)


def test_a_providers_guard_does_nothing(repo):
    class Theirs:
        name = "theirs"

        def scan(self):
            return {"a": "1"}

        def load(self, key, warn):
            return [Record(id=key, body="No eval.", guards=(BLOCK,))]

    repo.write("a.py", "eval(x)\n")
    with repo.open(providers=[Theirs()]) as memory:
        assert (ids(memory.recall("eval")), list(memory.check().findings)) == (["a"], [])


def test_guards_survive_export_and_import(repo, memory, tmp_path):
    memory.approve(memory.remember("No eval.", guards=BLOCK, by="agent", tier="project").id)
    other = type(repo).create(tmp_path / "other")
    other.run("import", "-", "--apply", stdin=repo.run("export").stdout)
    other.write("a.py", "eval(x)\n")
    other.run("check", code=1)


BROKEN = [
    ({"forbid": "("}, "does not compile"),
    ({"forbid": "(x{1000}){1000}"}, "too large"),
    ({"forbid": "x*"}, "empty line"),
    ({"forbids": "x"}, "no known kind"),
    ({"forbid": "x", "exclud": "a"}, "takes no key `exclud`"),
    ({"forbid": "x", "protect": True}, "make it two guards"),
    ({"forbid": ["x"]}, "wrong value"),
    ({"protect": True, "action": "stop"}, "warn or block"),
    ({"command": "a && b"}, "not one command"),
    ({"before": "git commit"}, "needs `run`"),
]
CONTRADICTED = [
    ({"forbid": "eval", "bad": "exec(x)"}, "is not flagged"),
    ({"forbid": "eval", "good": "evaluate(x)"}, "is flagged"),
    ({"command": "git push -f", "bad": "git push"}, "is not flagged"),
    ({"forbid": "ghp_" + "aB3" * 12}, "holds a secret"),
    ({"command": "deploy", "instead": "deploy --password " + "s3cr3t" * 3}, "holds a secret"),
]


@pytest.mark.parametrize(("guard", "cause"), BROKEN + CONTRADICTED)
def test_a_bad_guard_is_refused_on_write(repo, memory, guard, cause):
    with pytest.raises(UsageError, match=cause):
        memory.remember("Rule.", guards=guard)
    line = json.dumps({"body": "Rule.", "guards": [guard]}).encode()
    assert cause in memory.import_records(io.BytesIO(line), apply=True).warnings[0]
    assert memory.list() == []


@pytest.mark.parametrize(
    "pattern",
    [r"AKIA[0-9A-Z]{16}", r'password\s*=\s*"[^"]+"', r"API_KEY=[A-Za-z0-9_]+", r"ops@example\.com"],
)
def test_a_pattern_for_secrets_is_stored_as_it_was_written(memory, pattern):
    id = memory.remember("No keys in code.", guards={"forbid": pattern}).id
    assert memory.get(id).guards == ({"forbid": pattern},)


@pytest.mark.parametrize(("guard", "cause"), BROKEN)
def test_a_bad_guard_in_a_file_costs_one_warning(repo, guard, cause):
    repo.lesson("rule", "Uploads need a checksum.", guards=[guard, {"forbid": "eval"}])
    recall = repo.json("recall", "uploads")
    assert (len(recall["hits"]), len(recall["warnings"])) == (1, 1)
    (warning,) = repo.json("check", "--strict", code=1)["warnings"]
    assert warning.startswith(f"{LESSON}: guard 1 cannot run")
    assert cause in warning
    repo.write("a.py", "eval(x)\n")
    assert len(repo.json("check")["findings"]) == 1
    repo.run("revoke", "rule")


def test_a_third_party_adds_a_kind_that_a_branch_cannot_turn_off(repo, site):
    source = """
        from hardwon.plugin import Breach, hookimpl

        class MaxLines:
            name, keys = "max_lines", {"max_lines": int}
            def validate(self, guard): pass
            def try_example(self, guard, example, workspace): return False
            def check_change(self, guard, change):
                for file in change.files:
                    if guard.covers(file.path) and file.after.count("\\n") > guard.value:
                        yield Breach("too long", file.path, 1)

        @hookimpl
        def hardwon_guards(): return [MaxLines()]
    """
    install_plugin(site, "max_lines_guard", source)
    configure(repo, plugins=["max_lines_guard"], timeout=60, trust=False)
    repo.run("remember", "Short files.", "--guard", "{max_lines: 2}", "--block")
    repo.commit()
    repo.write("a.py", "1\n2\n3\n")
    assert repo.json("list")["warnings"] == []
    assert repo.json("check", code=1)["findings"][0]["kind"] == "max_lines"
    configure(repo, trust=False)
    repo.run("check", "--diff", "main", code=1)


def write_by_hand(repo, guards):
    repo.write(LESSON, f"---\ntitle:\xa0Uploads need a checksum\nguards:\n{guards}\n---\n")
    repo.write("a.py", "eval(x)\n")


@pytest.mark.parametrize("typed", [r"[a-z]+\(x", r'"eval\("', r"(?i)EVAL|a: b"])
def test_a_pattern_that_is_not_yaml_is_taken_as_typed(repo, typed):
    write_by_hand(repo, f"  - forbid: {typed}\n    exclude: [tests/*]")
    assert places(repo) == [("a.py", 1)]


@pytest.mark.parametrize(
    ("guards", "cause"),
    [
        ("  - forbid: eval\n action: block", "not valid YAML"),
        (r'  - forbid: "\beval"', "use single quotes"),
        ("  - never call eval", "is not a list"),
    ],
)
def test_a_guard_that_yaml_spoils_fails_strict_and_keeps_its_lesson(repo, guards, cause):
    write_by_hand(repo, guards)
    recall = repo.json("recall", "uploads")
    assert (len(recall["hits"]), len(recall["warnings"])) == (1, 1)
    assert cause in repo.json("check", "--strict", code=1)["skipped"][0]
