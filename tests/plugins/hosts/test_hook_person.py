"""What the hook asks of the person or tells them, and what it does when it cannot judge."""

import json
import shutil

import pytest

from hardwon_plugins.guards import tally
from hardwon_plugins.guards.session import GuardSession
from hardwon_plugins.hosts import hook
from hardwon_plugins.hosts.known import HOSTS
from support import Repo
from support.agents import Agent
from support.guards import guarded

NO_EVAL = {"forbid": r"\beval\(", "action": "block"}
SLOW = "a" * 60
RULE, CONFIG = ".hardwon/memory/rule.md", ".hardwon/config.yml"
APP = {"src/app.py": "x = 1\n"}


@pytest.fixture(params=HOSTS)
def agent(request, repo):
    return Agent(repo, request.param)


@pytest.fixture
def claude(repo):
    return Agent(repo, "claude")


def write(path, content):
    return {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}}


def decision(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecision")


def told(*replies):
    """All that reaches the person: shown by the host, or passed on by the model."""
    shown = [each.get("systemMessage", "") for each in replies]
    return "\n".join(shown + [json.dumps(each).partition("cannot see:")[2] for each in replies])


def crash(monkeypatch):
    def fail(*_args, **_options):
        raise RuntimeError("it broke")

    for name in ("before_edits", "before_command", "end_of_turn"):
        monkeypatch.setattr(GuardSession, name, fail)


def test_an_edit_of_a_guarded_lesson_is_asked_about_or_denied(agent):
    guarded(agent.repo, NO_EVAL, APP)
    call = agent.edit(RULE, "Keep to the rule.", "Never mind.")
    if agent.host == "claude":
        assert decision(agent.before(call)) == "ask"
    else:
        assert "Only a person may allow" in agent.denial(call)


@pytest.mark.parametrize("mode", ["bypassPermissions", "dontAsk", "auto", "unheard of"])
def test_where_permissions_are_bypassed_a_question_is_a_denial(claude, mode):
    guarded(claude.repo, NO_EVAL)
    assert claude.denial(claude.edit(RULE, "block", "warn") | {"permission_mode": mode})


@pytest.mark.parametrize(
    ("path", "content", "asks"),
    [
        (RULE, "", True),
        ("link.md", "Nothing.\n", True),
        (".hardwon/memory/other.md", "---\nsupersedes: [rule]\n---\nNew.\n", True),
        (".hardwon/memory/other.md", "---\nid: rule\n---\nNew.\n", True),
        (".hardwon/memory/other.md", "---\nsupersedes: [rule]\nstatus: proposed\n---\nN.\n", False),
        (".hardwon/memory/other.md", "A new lesson.\n", False),
        (".hardwon/memory/cued.md", "Reworded.\n", False),
        (CONFIG, "areas: {core: ['lib/*'], docs: ['docs/*']}\n", True),
        (CONFIG, "areas: [oops", True),
        (CONFIG, "", True),
        (CONFIG, "areas: {core: ['src/*'], docs: ['manual/*']}\n", False),
    ],
)
def test_only_an_edit_that_may_turn_a_guard_off_is_asked_about(claude, path, content, asks):
    (claude.repo.root / "link.md").symlink_to(RULE)
    claude.repo.lesson("cued", "Think.", guards=[{"cue": "think"}])
    config = {CONFIG: "areas: {core: ['src/*'], docs: ['docs/*']}\n"}
    guarded(claude.repo, NO_EVAL, config, areas=["core"])
    assert decision(claude.before(write(path, content))) == ("ask" if asks else None)


def test_a_long_lived_branch_may_be_added_but_not_dropped(claude):
    guarded(claude.repo, NO_EVAL, {CONFIG: "longLivedBranches: [stable]\n"})
    assert decision(claude.before(claude.edit(CONFIG, "stable", "stable, next"))) is None
    assert decision(claude.before(claude.edit(CONFIG, "stable", "next"))) == "ask"


@pytest.mark.parametrize("body", ["Delete File: {}", "Update File: {}\n*** Move to: old.md"])
def test_a_guarded_lesson_is_not_deleted_or_moved_away(repo, body):
    guarded(repo, NO_EVAL)
    patch = f"*** Begin Patch\n*** {body.format(RULE)}\n*** End Patch\n"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    assert "turn a guard off" in Agent(repo, "codex").denial(call)


@pytest.mark.parametrize(
    ("path", "broken"),
    [
        (CONFIG, "areas: [oops"),
        (CONFIG, "plugins: {a: 1}\n"),
        (RULE, "---\nguards: [oops\n---\nKeep.\n"),
        (RULE, "---\nguards: [{forbid: 'eval(', action: block}]\n---\nKeep.\n"),
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_damage_is_told_and_the_edit_that_repairs_it_passes(claude, path, broken, committed):
    guarded(claude.repo, NO_EVAL, APP | {CONFIG: "areas: {}\n"})
    whole = (claude.repo.root / path).read_text()
    claude.repo.write(path, broken)
    if committed:
        claude.repo.commit()
    reply = claude.before(write("src/app.py", "eval(y)\n"))
    assert decision(reply) in ("deny", "ask")
    assert path in json.dumps(reply)
    assert decision(claude.before(write(path, whole))) is None


@pytest.mark.parametrize("committed", [False, True])
def test_a_guard_that_is_turned_off_through_the_shell_is_told_once(agent, committed):
    guarded(agent.repo, NO_EVAL, APP)
    agent.start()
    (agent.repo.root / RULE).unlink()
    if committed:
        agent.repo.commit()
    assert "lesson rule was changed or turned off" in told(agent.stop())
    assert agent.stop() == {}


def test_the_person_is_told_once_of_each_waiver_that_the_agent_writes(agent):
    guarded(agent.repo, NO_EVAL, APP)
    agent.repo.write("src/theirs.py", "eval(a)  # hardwon: allow rule\n")
    agent.start()
    line = "x = eval(y)  # hardwon: allow rule"
    before = agent.before(agent.edit("src/app.py", "x = 1", line))
    agent.repo.write("src/app.py", f"{line}\n")
    agent.repo.write("src/by_shell.py", f"{line}\n")
    said = told(before, agent.stop(), agent.stop())
    assert [said.count(name) for name in ("app.py", "by_shell.py", "theirs.py")] == [1, 1, 0]


def test_a_waiver_in_a_command_or_in_another_checkout_is_told_at_once(claude):
    claude.repo.lesson("reset", "No.", guards=[{"command": "git reset", "action": "block"}])
    guarded(claude.repo, NO_EVAL, APP)
    other = claude.repo.root.with_name("other")
    claude.repo.git("worktree", "add", "--quiet", other)
    claude.start()
    reply = claude.before(write(str(other / "a.py"), "eval(y)  # hardwon: allow rule\n"))
    assert "waived rule in a.py" in told(reply)
    assert "waived reset" in told(claude.before(claude.shell("git reset # hardwon: allow reset")))


def test_a_waiver_written_to_end_an_extra_turn_is_told_without_another(claude):
    guarded(claude.repo, NO_EVAL, APP)
    claude.start()
    claude.repo.write("src/app.py", "eval(y)  # hardwon: allow rule\n")
    reply = claude.stop(stop_hook_active=True)
    assert list(reply) == ["systemMessage"]
    assert "waived rule" in told(reply)


def test_in_a_file_too_large_to_read_the_edits_own_text_is_judged(claude):
    guarded(claude.repo, NO_EVAL, {"big.py": "x = 1234567890\n" * 300_000 + "last = 1\n"})
    assert claude.before(claude.edit("big.py", "last = 1", "last = 2")) == {}
    assert "deliberate" in claude.denial(claude.edit("big.py", "last = 1", "eval(y)"))
    assert decision(claude.before(claude.edit("big.py", "last = 1", ""))) == "ask"
    with (claude.repo.root / "big.py").open("a") as file:
        file.write("more = 1\n")
    assert "big.py" in told(claude.stop(session_id="later"))


def test_where_a_pattern_times_out_on_the_file_the_edits_own_text_is_judged(claude):
    slow = {"forbid": r"(a|aa)+\nb|exec", "action": "block"}
    guarded(claude.repo, slow, {"x.py": f"{SLOW}\nx = 1\n"})
    reply = claude.before(claude.edit("x.py", "x = 1", "exec(y)"))
    assert decision(reply) == "deny"
    assert "timed out" in told(reply)


def test_a_pattern_that_times_out_asks_if_it_blocks(claude):
    guarded(claude.repo, {"forbid": "(a|aa)+b|exec", "action": "block"})
    assert decision(claude.before(write("x.py", f"{SLOW}\nexec(y)\n"))) == "ask"


def test_a_pattern_that_times_out_is_told_once_if_it_warns(claude):
    guarded(claude.repo, {"forbid": "(a|aa)+b|exec"})
    reply = claude.before(call := write("x.py", f"{SLOW}\nexec(y)\n"))
    assert list(reply) == ["systemMessage"]
    assert "timed out" in told(reply)
    assert claude.before(call) == {}


@pytest.mark.parametrize("cached", [False, True])
def test_after_a_crash_a_call_that_a_blocking_guard_may_concern_is_asked_about(
    claude, monkeypatch, cached
):
    claude.repo.lesson("reset", "No.", guards=[{"command": "git reset", "action": "block"}])
    guarded(claude.repo, NO_EVAL, APP, files=["src/*"])
    if cached:
        claude.start()
    crash(monkeypatch)
    assert decision(claude.before(write("src/app.py", "y"))) == "ask"
    assert decision(claude.before(claude.shell("git reset --hard"))) == "ask"
    replies = [claude.before(claude.shell("ls")), claude.before(write(RULE, "y")), claude.stop()]
    assert not any(map(decision, replies))
    assert told(*replies).count("it broke") == 1


def test_a_crash_is_told_in_every_host(agent, monkeypatch):
    guarded(agent.repo, {"forbid": "eval"}, APP)
    crash(monkeypatch)
    replies = agent.before(agent.edit("src/app.py", "x = 1", "y")), agent.stop()
    assert told(*replies).count("it broke") == 1
    assert agent.stop(stop_hook_active=True) == {}


def test_a_repository_with_no_guards_has_no_call_denied(agent, monkeypatch):
    agent.repo.lesson("note", "Prose about guards: action: block.")
    agent.repo.write(CONFIG, "areas: [oops")
    calls = [agent.edit("src/app.py", "x", "y"), agent.shell("ls"), agent.edit(CONFIG, "a", "b")]
    assert not any(map(agent.denial, calls))
    crash(monkeypatch)
    assert not any(map(agent.denial, calls))


def test_a_hook_that_runs_out_of_time_asks(claude, monkeypatch, capfd):
    guarded(claude.repo, NO_EVAL, APP)
    runs, answer = [], hook.HookRun.respond
    monkeypatch.setattr(hook.HookRun, "respond", lambda run, a: (runs.append(run), answer(run, a)))
    monkeypatch.setattr(hook, "_GUARD_DEADLINE_SECONDS", hook._DEADLINE_SECONDS)
    monkeypatch.setattr(hook.sys, "setswitchinterval", lambda _seconds: None)
    monkeypatch.setattr(hook.os, "_exit", lambda _code: None)
    monkeypatch.setattr("hardwon.plugin.start_in_background", lambda *_args, **_options: None)
    monkeypatch.setattr(GuardSession, "before_edits", lambda *_args: runs[0].give_up())
    reply = claude.before(write("src/app.py", "y"))
    assert decision(reply) == "ask"
    assert "no answer within" in json.dumps(reply)


def test_guards_hold_when_nothing_can_be_cached(claude):
    guarded(claude.repo, NO_EVAL, APP)
    shutil.rmtree(claude.repo.root / ".git/hardwon/.cache", ignore_errors=True)
    claude.repo.write(".git/hardwon/.cache", "a file where the folder should be")
    reply = claude.before(write("src/app.py", "eval(y)\n"))
    assert decision(reply) == "deny"
    assert "cannot be written" in told(reply)


def test_a_cue_comes_once_with_the_edit_and_holds_nothing_up(agent):
    guarded(agent.repo, {"cue": r"\.iterator\("}, APP)
    agent.start()
    call = agent.edit("src/app.py", "x = 1", "x = q.iterator()")
    replies = json.dumps([agent.before(call), agent.after(call), agent.before(call)])
    assert replies.count("Follow it if it applies") == 1
    assert "deny" not in replies
    agent.repo.write("src/app.py", "x = q.iterator()\n")
    assert agent.stop() == {}


def test_cues_set_off_through_the_shell_hold_up_one_turn_at_most(claude):
    claude.repo.lesson("other", "Mind.", guards=[{"cue": r"\.raw\("}])
    guarded(claude.repo, {"cue": r"\.iterator\("}, APP)
    claude.repo.write("src/theirs.py", "q.raw()\n")
    claude.start()
    assert claude.stop() == {}
    claude.repo.write("src/app.py", "x = q.iterator()\n")
    assert "Keep to the rule." in claude.end_turn()
    claude.repo.write("src/app.py", "x = q.raw()\n")
    assert claude.stop() == {}


def test_the_end_of_a_turn_is_checked_while_the_config_is_broken(claude):
    guarded(claude.repo, NO_EVAL, APP)
    claude.start()
    claude.repo.write(CONFIG, "areas: [oops")
    claude.repo.write("src/app.py", "eval(y)\n")
    reply = claude.stop()
    assert "src/app.py:1" in reply["reason"]
    assert CONFIG in told(reply)


def test_of_fifty_cues_the_three_that_spoke_least_are_shown(claude):
    for number in range(50):
        claude.repo.lesson(f"cue-{number:02}", "Mind.", guards=[{"cue": rf"\b(all|f{number})\("}])
    claude.repo.commit()
    claude.before(write("a.py", "f0()\nf1()\n") | {"session_id": "earlier"})
    text = claude.before(write("a.py", "all()\n"))["hookSpecificOutput"]["additionalContext"]
    assert [n for n in range(50) if f"cue-{n:02}" in text] == [2, 3, 4]
    assert "47 more" in text
    counts = tally.read_counts(claude.repo.root / ".git/hardwon/.cache")
    assert sum(each.fired for each in counts) == 52


def test_a_subagent_answers_for_its_own_worktree_and_not_for_its_parents(claude):
    guarded(claude.repo, NO_EVAL, APP | {".gitignore": ".claude\n"})
    other = Repo(claude.repo.root / ".claude/worktrees/fix")
    claude.repo.git("worktree", "add", "--quiet", other.root)
    claude.before(claude.shell("ls"))
    for repo in (claude.repo, other):
        where = {"cwd": str(repo.root), "agent_id": "child"}
        claude.before(claude.shell("./edit.sh") | where)
        repo.write("src/app.py", "eval(y)\n")
        reply = claude.send({"": "SubagentStop"}, **where)
        assert ("src/app.py:1" in reply.get("reason", "")) == (repo is other)
    assert "src/app.py:1" in claude.end_turn()


@pytest.mark.parametrize("entry", ["claude", "copilot"])
def test_copilot_in_vs_code_gets_its_replies_nested(repo, entry):
    guarded(repo, NO_EVAL, APP)
    transcript = "/storage/GitHub.copilot-chat/transcripts/s.jsonl"
    agent, fields = Agent(repo, entry), {"timestamp": "2026-12-01", "transcript_path": transcript}
    assert decision(agent.before(write("src/app.py", "eval(y)\n") | fields)) == "deny"
    repo.write("src/app.py", "eval(y)\n")
    assert agent.stop(**fields)["hookSpecificOutput"]["decision"] == "block"


@pytest.mark.parametrize("entry", ["cursor", "claude"])
@pytest.mark.parametrize(
    ("event", "reply"), [("preToolUse", {}), ("beforeSubmitPrompt", {"continue": True})]
)
def test_cursor_always_gets_a_reply_and_it_grants_nothing(repo, entry, event, reply):
    payload = {"hook_event_name": event, "cursor_version": "3", "cwd": str(repo.root)}
    assert json.loads(repo.run("hook", entry, stdin=json.dumps(payload)).stdout) == reply
