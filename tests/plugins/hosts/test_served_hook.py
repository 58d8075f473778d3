import asyncio
import json
import os
import threading

import pytest
from mcp import Client, StdioServerParameters

from hardwon import UsageError
from hardwon_plugins.guards.session import GuardSession
from hardwon_plugins.hosts import hook, served
from support import HARDWON, PROJECT

NO_EVAL = [{"forbid": r"\beval\(", "action": "block"}]
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "Make the invoice rounding exact"}


def write(text, event="PreToolUse"):
    given = {"file_path": "src/pay.py", "content": text}
    return {"hook_event_name": event, "tool_name": "Write", "tool_input": given}


def arguments(repo, event, session="s"):
    """What Claude Code gives the tool: each field is text."""
    fields = {"host": "claude", "session_id": session, "cwd": str(repo.root)} | event
    return {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()}


def answer(repo, event):
    return served.answer(*served.read_call(arguments(repo, event), {}))


def converse(folder, talk, *options, **variables):
    environment = {"HARDWON_HOME": os.environ["HARDWON_HOME"]} | variables
    server = StdioServerParameters(
        command=HARDWON, args=["mcp", *options], cwd=folder, env=environment
    )

    async def run():
        async with Client(server) as client:
            await talk(client)

    asyncio.run(run())


def test_the_server_answers_as_the_command_does_and_sees_a_new_lesson(repo):
    repo.lesson("rounding", "Invoice rounding uses decimals.", files=["tax/*"])
    repo.lesson("twice", "Webhooks arrive twice.", files=["src/pay.py"])
    repo.run("list")

    async def talk(client):
        async def ask(event, session="s"):
            return (await client.call_tool("hook", arguments(repo, event, session))).content[0].text

        assert "hook" not in [tool.name for tool in (await client.list_tools()).tools]
        assert await ask(write("eval(x)"), "earlier") == ""
        repo.lesson("no-eval", "Requests are parsed.", guards=NO_EVAL)
        for event in (write("eval(x)"), PROMPT, write("x", "PostToolUse")):
            stdin = json.dumps({"session_id": "other"} | event)
            assert await ask(event) == repo.run("hook", "claude", stdin=stdin).stdout != ""
        forged = await client.call_tool("hook", arguments(repo, PROMPT), meta={"callId": "1"})
        assert forged.is_error

    converse(repo.root, talk)


def test_a_server_in_the_bundles_folder_serves_the_repository_of_its_session(repo):
    repo.lesson("rounding", "Invoice rounding uses decimals.", files=["tax/*"])

    async def talk(client):
        early = await client.call_tool("recall", {"task": "invoice rounding"})
        assert early.is_error
        start = {"hook_event_name": "SessionStart", "session_id": "s", "source": "new"}
        repo.run("hook", "copilot", "--bundle", stdin=json.dumps(start))
        assert "decimals" in (await client.call_tool("recall", {"task": "invoice"})).content[0].text
        await client.call_tool("hook", arguments(repo, PROMPT, "next"))
        assert "decimals" in (await client.call_tool("recall", {"task": "invoice"})).content[0].text

    converse(PROJECT / "bundle/plugin", talk, "--bundle", "copilot", COPILOT_AGENT_SESSION_ID="s")


def test_outside_git_a_bundles_server_offers_nothing(tmp_path):
    async def talk(client):
        assert not (client.instructions)
        assert not ((await client.list_tools()).tools)

    converse(tmp_path, talk, "--bundle", "claude")


@pytest.mark.parametrize(
    ("event", "meta"),
    [
        (write("x", "PostToolUse"), {"claudecode/toolUseId": "toolu_1"}),
        (write("x", "PostToolUse") | {"tool_name": "Bash"}, {}),
        (write("x") | {"tool_input": "{cut off"}, {}),
        (PROMPT | {"host": "../x"}, {}),
        ({"hook_event_name": "Stop"}, {}),
        ({"hook_event_name": "PostToolUse", "command": "pytest"}, {}),
    ],
)
def test_a_models_call_a_shell_command_and_a_malformed_event_are_refused(repo, event, meta):
    with pytest.raises(UsageError):
        served.read_call(arguments(repo, event), meta)


def test_a_codex_subagent_is_known_by_its_thread(repo):
    given = arguments(repo, PROMPT | {"host": "codex"})
    ids = [served.read_call(given, {"threadId": id})[1].get("agent_id") for id in ("s", "child")]
    assert ids == [None, "child"]


def test_a_stuck_guard_holds_up_no_other_hook_and_ends_with_a_question(repo, monkeypatch):
    repo.lesson("no-eval", "Requests are parsed.", guards=NO_EVAL)
    judge, stuck, free = GuardSession.before_edits, threading.Event(), threading.Event()

    def first_is_stuck(session, edits):
        if not stuck.is_set():
            stuck.set()
            free.wait()
        return judge(session, edits)

    async def run():
        first = asyncio.create_task(answer(repo, write("x")))
        try:
            await asyncio.to_thread(stuck.wait)
            assert '"deny"' in await answer(repo, write("eval(x)"))
            assert not first.done()
            first.cancel()
            stuck.clear()
            monkeypatch.setattr(hook, "_GUARD_DEADLINE_SECONDS", hook._DEADLINE_SECONDS)
            assert '"ask"' in await answer(repo, write("x"))
        finally:
            free.set()

    monkeypatch.setattr(GuardSession, "before_edits", first_is_stuck)
    monkeypatch.setattr("hardwon.plugin.start_in_background", lambda *_args, **_options: None)
    asyncio.run(run())


def handlers(repo, path):
    hooks = json.loads((repo.root / path).read_text("utf-8"))["hooks"]
    return {(e, g.get("matcher", "")): g["hooks"][0]["type"] for e in hooks for g in hooks[e]}


@pytest.mark.parametrize(
    ("host", "path", "edits", "shells"),
    [
        ("claude", ".claude/settings.local.json", "Edit|Write|NotebookEdit", "Bash|PowerShell"),
        ("codex", ".codex/hooks.json", "apply_patch", "Bash"),
    ],
)
def test_a_local_set_up_sends_the_server_all_but_commands_and_ends(repo, host, path, edits, shells):
    repo.run("setup", host, "--local", "--apply")
    found = handlers(repo, path)
    assert (found["PreToolUse", edits], found["UserPromptSubmit", ""]) == ("mcp_tool",) * 2
    assert (found["PreToolUse", shells], found["Stop", ""]) == ("command",) * 2
    assert repo.json("setup", host, "--local")["changes"] == []
    repo.run("setup", host, "--local", "--remove", "--apply")
    assert not (repo.root / path).exists()


def test_a_local_set_up_keeps_the_command_until_it_may_add_the_server(repo):
    repo.write(".mcp.json", "{}")
    repo.commit()
    repo.run("setup", "claude", "--local", "--apply")
    assert set(handlers(repo, ".claude/settings.local.json").values()) == {"command"}
    repo.git("rm", "--quiet", ".mcp.json")
    repo.run("setup", "claude", "--local", "--apply")
    assert handlers(repo, ".claude/settings.local.json")["UserPromptSubmit", ""] == "mcp_tool"
