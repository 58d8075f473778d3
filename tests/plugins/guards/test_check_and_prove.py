"""Waivers, exit codes, and what `prove` and `guard` do."""

import pytest
from hypothesis import given, strategies as st

from hardwon.kernel import replace
from hardwon.plugin import FileChange
from hardwon_plugins.guards import replay, replay_guards, todays_matches
from support.guards import guarded, places

BLOCK = {"forbid": r"eval\(", "action": "block"}


@pytest.mark.parametrize(
    ("text", "waived"),
    [
        ("eval(x)  # hardwon: allow rule it is a constant\n", True),
        ("# hardwon: allow rule it is a constant\n# More.\neval(x)\n", True),
        ("a = eval(\n    x\n)  # hardwon: allow rule it is a constant\n", True),
        ("# hardwon: allow rule it is a constant\na = [\n    eval(x),\n]\n", True),
        ("a = [\n    1,  # hardwon: allow rule reason\n    eval(x),\n]\n", False),
        ("if eval(x):\n    pass  # hardwon: allow rule reason\n", False),
        ("eval(x)  # hardwon: allow other reason\n", False),
        ("eval(x)  # hardwon: allow r reason\n", False),
        ("a = 1  # hardwon: allow rule reason\neval(x)\n", False),
        ("eval('hardwon: allow rule reason')\n", False),
    ],
)
def test_a_comment_on_or_above_the_line_waives_a_finding(repo, text, waived):
    guarded(repo, BLOCK)
    repo.write("a.py", text)
    result = repo.json("check", code=0 if waived else 1)
    assert [each["waiver"] for each in result["waived"]] == ["comment: it is a constant"] * waived


@pytest.mark.parametrize("waivable", [True, False])
def test_a_variable_waives_at_a_commit_and_a_trailer_on_a_branch(repo, monkeypatch, waivable):
    guarded(repo, BLOCK | {"waivable": waivable})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("a.py", "eval(x)\n")
    repo.git("add", "a.py")
    monkeypatch.setenv("HARDWON_ALLOW", "other,rule")
    repo.run("check", "--staged", code=0 if waivable else 1)
    repo.run("check", "--diff", "main", code=1)
    repo.commit("Evaluate\n\nHardwon-Allow: rule it is a constant")
    output = repo.run("check", "--diff", "main", code=0 if waivable else 1).stdout
    assert ("trailer: it is a constant" if waivable else "cannot be waived") in output


def test_a_finding_gives_the_line_the_lesson_its_source_and_the_waiver(repo):
    guarded(repo, {"forbid": r"eval\("}, origin={"source": "docs/incident.md"})
    token = "ghp_" + "aB3" * 12
    repo.write("a.py", f"a = 1\neval('{token}')\n")
    for format in ("text", "markdown", "json"):
        output = repo.run("check", "--format", format).stdout
        assert all(part in output for part in ("a.py", "Keep to the rule.", "docs/incident.md"))
        assert token not in output
    output = repo.run("check", "--strict", code=1).stdout
    assert ("a.py:2:" in output, "hardwon: allow rule REASON" in output) == (True, True)


def test_check_works_with_no_store_and_no_commit(repo):
    repo.write("a.py", "eval(x)\n")
    assert repo.run("check", "--strict").stdout.startswith("No findings")
    repo.lesson("rule", "No eval.", guards=[BLOCK])
    repo.git("add", "a.py")
    repo.write("a.py", "")
    assert (places(repo), places(repo, staged=True)) == ([], [("a.py", 1)])


def test_a_file_that_is_too_large_is_named_and_fails_strict(repo):
    guarded(repo, BLOCK | {"action": "warn"})
    repo.write("big.js", "a;\n" * 2_000_000)
    assert "big.js" in repo.json("check")["skipped"][0]
    repo.git("add", "big.js")
    repo.run("check", "--staged", "--strict", code=1)


def test_a_command_line_is_checked_and_not_run(repo):
    repo.run("remember", "Keep it.", "--forbid-command", "touch ran", "--block", "--instead", "ls")
    (finding,) = repo.json("check", "--command", "ls && touch ran", code=1)["findings"]
    assert (finding["kind"], finding["path"]) == ("command", None)
    assert not (repo.root / "ran").exists()


def test_prove_tries_the_fix_the_history_and_todays_code(repo):
    repo.write("old.py", "eval(old)\n")
    repo.commit()
    repo.write("a.py", "eval(x)\n")
    bug = repo.commit("Read the setting")
    repo.write("a.py", "literal(x)\n")
    fix = repo.commit("Do not evaluate settings")
    repo.lesson("rule", "No eval.", guards=[BLOCK | {"bad": "eval(1)", "good": "# eval(1)"}])
    proof = repo.json("prove", "rule", "--fix", fix)
    assert (proof["fires_on_bug"], proof["silent_on_fix"], proof["examples"]) == (True, True, 2)
    assert (proof["commits"], [each["commit"] for each in proof["flagged"]]) == (2, [bug])
    assert [each["path"] for each in proof["present"]] == ["old.py"]
    assert "Misses the code" in repo.run("prove", "rule", "--fix", bug, code=1).stdout


def test_a_prefix_that_fits_two_lessons_waives_neither(repo):
    for id in ("no-eval-here", "no-eval-here-or-there"):
        repo.lesson(id, f"Keep to {id}.", guards=[BLOCK])
    repo.write("a.py", "eval(x)  # hardwon: allow no-eval reason\n")
    findings = repo.json("check", code=1)["findings"]
    assert ["`no-eval` is ambiguous" in each["message"] for each in findings] == [True, True]
    repo.write("a.py", "eval(x)  # hardwon: allow no-eval-here reason\n")
    assert [each["record_id"] for each in repo.json("check", code=1)["waived"]] == ["no-eval-here"]


def test_prove_judges_each_guard_and_lists_all_matches_on_request(repo):
    repo.write("twins.py", "".join(f"def f{n}():\n    lock(m)\n" for n in range(120)))
    repo.commit()
    repo.write("a.py", "def a():\n    lock(m)\n")
    repo.commit()
    repo.write("a.py", "def a():\n    lock(m)\n    release(m)\n")
    fix = repo.commit()
    guards = [{"cue": r"lock\("}, BLOCK, {"require": "release", "when": r"lock\("}]
    repo.lesson("rule", "Release it.", guards=guards)
    proof = repo.json("prove", "rule", "--fix", fix)
    seen = [(g["fires_on_bug"], len(g["flagged"]), len(g["present"])) for g in proof["guards"]]
    assert seen == [(True, 1, 121), (False, 0, 0), (True, 1, 120)]
    assert "twins.py:240" not in (brief := repo.run("prove", "rule").stdout)
    assert "1 of the last 2 commits (50.0%)" in brief
    assert "twins.py:240" in repo.run("prove", "rule", "--all").stdout


def test_a_bug_that_never_stood_in_a_commit_is_not_testable(repo):
    repo.write("a.py", "def a():\n    return 1\n")
    repo.commit()
    repo.write("a.py", "def a():\n    return 1\ndef b(x):\n    return literal(x)\n")
    added = repo.commit()
    repo.write("a.py", "def a():\n    lock(m)\n    release(m)\n")
    rewritten = repo.commit()
    repo.lesson("rule", "No eval.", guards=[BLOCK])
    repo.lesson("lock", "Release it.", guards=[{"require": "release", "when": r"lock\("}])
    assert "Not testable" in repo.run("prove", "rule", "--fix", added).stdout
    assert "Not testable" in repo.run("prove", "lock", "--fix", rewritten).stdout
    assert "Misses the code" in repo.run("prove", "rule", "--fix", rewritten, code=1).stdout


def test_a_pattern_that_misses_its_fix_is_told_how_to_span_lines(repo):
    repo.write("a.py", "run(\n    shell=True)\n")
    repo.commit()
    repo.write("a.py", "run(\n    shell=False)\n")
    fix = repo.commit()
    repo.lesson("rule", "No shell.", guards=[{"forbid": r"run\(\s*shell=True"}])
    assert "one line at a time" in repo.run("prove", "rule", "--fix", fix, code=1).stdout
    repo.lesson("rule", "No shell.", guards=[{"forbid": r"run\(\n\s*shell=True"}])
    assert "one line at a time" not in repo.run("prove", "rule", "--fix", fix).stdout


def test_prove_names_a_guard_that_matches_only_in_strings(repo):
    guarded(repo, {"forbid": "localhost"}, {"a.py": "host = 'localhost'\n"})
    assert "a.py:1, since comments and strings" in repo.json("prove", "rule")["warnings"][0]


def test_unsaved_guards_can_be_tried_on_commits_and_todays_code(repo):
    guarded(repo, BLOCK)
    repo.write("a.py", "exec(x)\neval(x)\n")
    commit = repo.commit()
    with repo.open() as memory:
        saved = memory.get("rule")
        drafts = [replace(saved, guards=(g, BLOCK)) for g in ({"cue": "exec"}, {"cue": "other"})]
        assert [each.line for each in todays_matches(memory.kernel, drafts[0])] == [2, 1]
        replay = replay_guards(memory.kernel, drafts)
    assert replay.commits == [commit]
    assert [len(flagged.findings) for (flagged,) in replay.flagged] == [2, 1]


def test_guard_adds_changes_and_removes(repo):
    def guards(*arguments):
        return repo.json("guard", "rule", *arguments)["record"]["guards"]

    repo.lesson("rule", "Keep to the rule.")
    assert guards("--forbid", "a", "--exclude", "x/*") == [{"forbid": "a", "exclude": ["x/*"]}]
    assert guards("--before", "git push", "--run-first", "make")[1]["run"] == "make"
    changed = guards("--change", "1", "--forbid", "b", "--block")[0]
    assert changed == {"forbid": "b", "exclude": ["x/*"], "action": "block"}
    assert "guard:   forbid: b; exclude: x/*; action: block" in repo.run("show", "rule").stdout
    assert [*guards("--remove", "1")[0]] == ["before", "run"]
    repo.run("guard", "rule", "--forbid", "(", code=1)
    repo.run("guard", "rule", "--when", "x", code=2)


@pytest.mark.parametrize("pattern", [r"^a: \d+ #'\"$", "012", "true", " x ", r"\\|[{,]", "--force"])
def test_any_pattern_survives_the_file(repo, pattern):
    repo.run("remember", "Rule.", "--forbid", pattern)
    assert repo.json("list")["records"][0]["guards"] == [{"forbid": pattern}]


@given(st.lists(st.sampled_from("abcdef")), st.lists(st.sampled_from("abcdef")))
def test_the_lines_outside_the_hunks_are_the_same_on_both_sides(old, new):
    change = FileChange("a", "a", lambda: ("\n".join(old), "\n".join(new)))

    def kept(lines, changed):
        return [line for n, line in enumerate(lines, 1) if (n, line) not in changed]

    assert kept(old, change.removed) == kept(new, change.added)


def test_an_agents_draft_is_replayed_once_and_proved_in_the_words_of_prove(repo, monkeypatch):
    repo.commit()
    repo.write("a.py", "eval(x)\n")
    repo.commit("Add a")
    replays, read = [], replay.commit_changes
    monkeypatch.setattr(replay, "commit_changes", lambda *a: replays.append(a) or read(*a))
    guards = [{"cue": "eval"}, {"forbid": r"eval\("}]
    with repo.open() as memory:
        reply = memory.tools().call("remember", {"text": "No eval.", "guards": guards}).text
        assert len(replays) == 1
        record = memory.remember("Never eval.", guards=guards, by="agent")
        assert memory.prove(record.id) == memory.prove(record.id)
        assert len(replays) == 3
    shown = [repo.run(*command).stdout for command in (["prove", record.id], ["review"])]
    for sentence in ("Would have spoken on 1 of the last", "Matches 1 place in today's code"):
        assert all(sentence in text for text in (reply, *shown))


def test_a_proof_says_how_many_more_lines_a_commit_was_flagged_for(repo):
    repo.commit()
    repo.write("a.py", "eval(x)\neval(y)\neval(z)\n")
    repo.commit("Add a")
    guarded(repo, BLOCK)
    assert "and 2 more in that commit" in repo.run("prove", "rule").stdout


def test_a_proof_does_not_hold_if_a_guard_ran_out_of_time(repo, monkeypatch):
    repo.write("a.py", f"{'a' * 80}d{'a' * 80}d\n")
    repo.write("b.py", "ab\n")
    guarded(repo, {"forbid": "(a|aa)+[bc]$"})
    monkeypatch.setattr(replay, "_ALLOWANCES", 0.01)
    with repo.open() as memory:
        proof = memory.prove("rule")
    assert not proof.holds
    assert "ran out of time, so its counts are too low" in proof.problems[0]
