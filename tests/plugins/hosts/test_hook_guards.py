"""Guards in each host, through the hook as the host runs it."""

import json

import pytest

from hardwon_plugins.hosts.known import HOSTS
from support import Repo

LESSON = "Never eval a request; parse it with json."
PROTECT = {"protect": True, "action": "block"}
NO_RESET = "A hard reset loses uncommitted migrations."


class Agent:
    """Sends a host's payloads, and reads the replies that this host understands."""

    def __init__(self, repo, host):
        self.repo, self.host = repo, host

    def send(self, names, **fields):
        name = names.get(self.host, names[""])
        ids = {"session_id": "s", "cwd": str(self.repo.root)}
        if self.host == "cursor":
            ids = {"conversation_id": "s", "workspace_roots": [str(self.repo.root)]}
        stdin = json.dumps({"hook_event_name": name} | ids | fields)
        output = self.repo.run("hook", self.host, stdin=stdin).stdout
        return json.loads(output) if output else {}

    def start(self):
        self.send({"": "SessionStart", "cursor": "sessionStart"})

    def edit(self, path, old, new):
        if self.host == "codex":
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
            return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        if self.host == "copilot":
            return {
                "tool_name": "Edit",
                "tool_input": {"path": path, "old_str": old, "new_str": new},
            }
        name = {"gemini": "replace", "cursor": "Write"}.get(self.host, "Edit")
        return {
            "tool_name": name,
            "tool_input": {"file_path": path, "old_string": old, "new_string": new},
        }

    def shell(self, command):
        name = {"gemini": "run_shell_command", "cursor": "Shell"}.get(self.host, "Bash")
        return {"tool_name": name, "tool_input": {"command": command}}

    def before(self, call):
        return self.send({"": "PreToolUse", "gemini": "BeforeTool", "cursor": "preToolUse"}, **call)

    def after(self, call, code=0):
        names = {"": "PostToolUse", "gemini": "AfterTool", "cursor": "postToolUse"}
        transcript = self.repo.root / ".git/transcript.jsonl"
        item = {"type": "item_completed", "item": {"id": "1", "exit_code": code}}
        transcript.write_text(json.dumps({"payload": item}), encoding="utf-8")
        results = {
            "claude": {"error": f"Exit code {code}\nno"} if code else {},
            "codex": {"tool_response": "", "tool_use_id": "1", "transcript_path": str(transcript)},
            "gemini": {"tool_response": {"llmContent": f"Output: no\nExit Code: {code}"}},
            "copilot": {"tool_result": {"text_result_for_llm": f"no\n<with exit code {code}>"}},
            "cursor": {"tool_output": json.dumps({"exitCode": code, "stdout": "no"})},
        }
        return self.send(names, **call, **results[self.host])

    def denial(self, call):
        reply = self.before(call)
        decision, reason = {
            "gemini": ("decision", "reason"),
            "cursor": ("permission", "agent_message"),
        }.get(self.host, ("permissionDecision", "permissionDecisionReason"))
        if self.host in ("claude", "codex"):
            reply = reply.get("hookSpecificOutput", {})
        assert reply.get(decision) in (None, "deny")
        return reply[reason] if decision in reply else ""

    def end_turn(self, **fields):
        reply = self.send({"": "Stop", "gemini": "AfterAgent", "cursor": "stop"}, **fields)
        if self.host == "cursor":
            return reply.get("followup_message", "")
        return reply["reason"] if reply.get("decision") == "block" else ""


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
