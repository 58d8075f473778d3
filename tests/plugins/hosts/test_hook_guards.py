"""Guards in each host, through the hook as the host runs it."""

import json

import pytest

from hardwon_plugins.hosts.known import HOSTS
from support import Repo
from support.agents import Agent

LESSON = "Never eval a request; parse it with json."
PROTECT = {"protect": True, "action": "block"}
NO_RESET = "A hard reset loses uncommitted migrations."


@pytest.fixture(params=HOSTS)
def agent(request, repo):
    repo.write("src/app.py", "x = 1\n")
    return Agent(repo, request.param)


def guard(repo, text=LESSON, **keys):
    repo.lesson("rule", text, guards=[keys])
    repo.commit()


def test_a_blocked_edit_is_denied_with_the_lesson_and_no_way_to_waive_it(agent):
    guard(agent.repo, forbid=r"\beval\(", action="block")
    reason = agent.denial(agent.edit("src/app.py", "x = 1", "x = eval(y)"))
    assert LESSON in reason
    assert "deliberate" in reason
    assert "allow" not in reason.lower()
    assert agent.before(agent.edit("src/app.py", "x = 1", "x = 2  # not eval(y)")) == {}


def test_an_edit_that_is_only_warned_of_passes_and_the_lesson_comes_once_with_it(agent):
    guard(agent.repo, forbid=r"\beval\(")
    call = agent.edit("src/app.py", "x = 1", "x = eval(y)")
    replies = json.dumps([before := agent.before(call), agent.after(call)])
    assert replies.count("This edit breaks a guard") == 1
    assert "deny" not in json.dumps(before)
    assert bool(before) == (agent.host not in ("gemini", "cursor"))


@pytest.mark.parametrize(("action", "retry_passes"), [("warn", True), ("block", False)])
def test_a_command_is_denied_once_or_always(agent, action, retry_passes):
    guard(agent.repo, NO_RESET, command="git reset --hard", instead="git stash", action=action)
    call = agent.shell("cd src && git reset --hard HEAD~1")
    reason = agent.denial(call)
    assert NO_RESET in reason
    assert "git stash" in reason
    assert (agent.before(call) == {}) == retry_passes
    assert agent.before(agent.shell("echo 'git reset --hard'")) == {}


def test_what_must_run_first_counts_if_it_succeeded_after_the_last_edit(agent):
    guard(agent.repo, before="git commit", run="make lint", action="block")
    commit, lint = agent.shell("git commit -m x"), agent.shell("make lint")
    agent.after(lint, code=2)
    assert "make lint" in agent.denial(commit)
    agent.after(lint)
    assert agent.denial(commit) == ""
    agent.after(agent.edit("src/app.py", "x = 1", "x = 2"))
    assert "make lint" in agent.denial(commit)


def test_the_end_of_a_turn_names_once_what_the_session_broke_and_not_what_it_found(agent):
    guard(agent.repo, forbid=r"\beval\(")
    agent.repo.write("src/theirs.py", "eval(a)\n")
    agent.start()
    assert agent.end_turn() == ""
    agent.repo.write("src/app.py", "x = eval(y)\n")
    assert agent.end_turn(stop_hook_active=True) == ""
    said = agent.end_turn()
    assert "src/app.py:1" in said
    assert "theirs" not in said
    assert agent.end_turn() == ""


def test_an_unknown_event_or_tool_gets_silence(agent):
    guard(agent.repo, protect=True, action="block")
    assert agent.send({"": "SomethingNew"}) == {}
    assert agent.before({"tool_name": "Read", "tool_input": {"file_path": "src/app.py"}}) == {}
    assert agent.before({"tool_name": 3, "tool_input": [None]}) == {}


@pytest.mark.parametrize(
    ("body", "denied"),
    [
        ("*** Delete File: db/001.sql\n", True),
        ("*** Update File: db/001.sql\n*** Move to: old.sql\n", True),
        ("*** Update File: db/001.sql\n@@\n+drop\n", True),
        ("*** Add File: db/002.sql\n+drop\n", False),
    ],
)
def test_a_patch_may_add_a_protected_file_but_not_change_move_or_delete_one(repo, body, denied):
    repo.write("db/001.sql", "create\n")
    repo.lesson("rule", "Applied migrations stay.", files=["db/*"], guards=[PROTECT])
    repo.commit()
    patch = f"*** Begin Patch\n{body}*** End Patch\n"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    assert bool(Agent(repo, "codex").denial(call)) == denied


def test_a_file_in_another_worktree_is_judged_there(repo, tmp_path):
    repo.write("db/001.sql", "create\n")
    repo.lesson("rule", "Applied migrations stay.", files=["db/*"], guards=[PROTECT])
    repo.commit()
    other = Repo(repo.root / ".claude/worktrees/fix")
    repo.git("worktree", "add", "--quiet", other.root)
    agent = Agent(repo, "claude")
    assert agent.denial(agent.edit(str(other.root / "db/001.sql"), "create", "drop"))
    assert not agent.before(agent.edit(str(tmp_path / "db/001.sql"), "create", "drop"))


def test_a_subagent_shares_what_its_parent_has_run(repo):
    guard(repo, before="git commit", run="make lint", action="block")
    agent = Agent(repo, "claude")
    agent.after(agent.shell("make lint"))
    assert agent.denial(agent.shell("git commit") | {"agent_id": "child"}) == ""
