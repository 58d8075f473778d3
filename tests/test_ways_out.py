"""A planted secret and private notes, against every command, format, tool and hook.

The ways out are found by enumeration. A new one is covered at once, or fails until it is given
the arguments that it needs.
"""

import contextlib
import io
import json
import shutil

import click
import pytest
from click.testing import CliRunner

from hardwon_plugins.commands.app import app
from hardwon_plugins.hosts.hook import HookRun
from hardwon_plugins.hosts.known import HOSTS, host_named
from hardwon_plugins.renderers.plugin import hardwon_renderers
from support import Repo

SECRET = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"
TOKEN = f"ghp_{SECRET}"
PRIVATE = "zebra"
BREACH = f"eval(x)\nbob = acme\nkey = '{TOKEN}'\n"

FOR_ONESELF = ("text", "json", "prompt")
# These are about what the user has just named or must decide on, or are a backup.
KEEP_PRIVATE = {"learn", "import", "review", "export", "show"}
KEEP_PRIVATE |= {"memory-import", "memory-learn", "memory learning"}
SERVERS = {"hook", "mcp"}  # Their events and tools are tried below.
ARGUMENTS = {
    "recall": ["deploy --all --explain", "--diff main --history", "deploy --from main"],
    "check": ["", "--diff main", f"--command deploy\t{TOKEN}"],
    "pull-request": ["--diff main"],
    "remember": ["Deploy with care."],
    **dict.fromkeys(("show", "prove"), ("deploy", "leaked")),
    **dict.fromkeys(("forget", "mute", "quarantine", "expire", "supersede"), ("deploy",)),
    "unmute": ["muted"],
    "revoke": ["deploy --reason wrong"],
    "approve": ["offer"],
    "reject": ["offer --reason wrong"],
    "promote": ["note"],
    "guard": ["deploy --protect", "leaked --protect"],
    "learn": [".hardwon/memory/deploy.md --as postmortem"],
    "import": [".hardwon/memory/old.jsonl"],
    "memory-import": ["--input .hardwon/memory/old.jsonl"],
    "memory-learn": ["--input .hardwon/memory/deploy.md"],
    "memory learning": ["--action approve --event-id offer --actor me --reason right"],
    "pin add": [".hardwon/memory/deploy.md"],
    "pin remove": ["src/a.py"],
    "team add": ["Deploy with care."],
    "setup": ["claude"],
    "sync": ["mem0 --apply"],
}
TOOL_ARGUMENTS = {
    "recall": [{"task": "deploy", "limit": 20}, {"base": "main"}],
    "show": [{"id": "deploy"}, {"id": "leaked"}],
    "remember": [{"text": "Deploy with it always.", "files": ["src/*"]}],
    "record_failure": [{"task": "deploy", "error": f"bad key {TOKEN}"}],
    "draft_lesson": [{"lead": "x", "title": "T", "text": "T", "quote": "T", "files": ["src/*"]}],
    "skip_lead": [{"lead": "x"}],
    "withdraw": [{"id": "deploy"}],
    "report_wrong": [{"id": "deploy", "reason": "old"}],
}


@pytest.fixture
def planted(repo, home, mem0):
    """A branch that breaks the guards of the team's, private and personal lessons."""
    scope = {"files": ["src/*"]}
    repo.write("src/a.py", "x = 1\n")
    repo.write(
        ".hardwon/config.yml", json.dumps({"memoryProviders": {"providers": [mem0.entry()]}})
    )
    guard = {"forbid": r"eval\(", "action": "block", "instead": f"use {TOKEN}"}
    fields = {"checks": [f"curl {TOKEN}"], "command": f"deploy {TOKEN}", "origin": TOKEN}
    repo.lesson("deploy", f"Deploy with {TOKEN} always.", guards=[guard], **fields, **scope)
    guards = [{"forbid": TOKEN, "strings": True, "bad": [TOKEN]}, {"command": f"deploy {TOKEN}"}]
    repo.lesson("leaked", "That deploy key is revoked.", guards=guards, **scope)
    repo.lesson("broken", "Deploy at night.", guards=[{"forbid": f"({TOKEN}"}], severity=TOKEN)
    repo.lesson("offer", f"{'Deploy slowly ' * 5}with the key {TOKEN} only", status="proposed")
    repo.lesson("muted", f"Deploy on Mondays, with {TOKEN}.", mine=TOKEN)
    repo.lesson("renew", f"Renew the gateway certificate with {TOKEN}.")
    repo.lesson("twin", "Deploy is broken by the lion.", **scope)
    repo.write(".hardwon/memory/torn.md", f"---\ntitle: [{TOKEN}\n---\nDeploy.\n")
    repo.write(".hardwon/memory/old.jsonl", json.dumps({"id": "old", "body": f"Deploy: {TOKEN}"}))
    repo.commit("Add the lessons")
    own = {
        "note": ("bob", repo.root / ".git/hardwon"),
        "acme-pays": ("acme", home / "hardwon/memory"),
    }
    for id, (word, folder) in own.items():
        guards = [{"forbid": word, "action": "block"}]
        text = f"Deploy is broken by the {PRIVATE}."
        anchors = [f"src/{PRIVATE}.py::gone"]
        file = repo.lesson(id, text, guards=guards, anchors=anchors, **scope)
        folder.mkdir(parents=True, exist_ok=True)
        file.rename(folder / file.name)
    repo.run("mute", "muted")
    repo.run("pin", "add", "src/a.py")
    repo.git("checkout", "--quiet", "-b", "work")
    repo.write("src/b.py", BREACH)
    repo.commit("Break every guard")
    repo.write("src/c.py", BREACH)
    return repo


def commands(group=app, path=()):
    context = click.Context(group)
    names = {*group.list_commands(context)}
    names |= {*context.meta["hardwon.commands"].built_in} if group is app else set()  # Hidden too.
    for name in sorted(names):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name))


def command_runs(planted, tmp_path):
    """Yield each command, its format and its result, each run on a fresh copy."""
    formats = [renderer.name for renderer in hardwon_renderers()]
    copy = Repo(tmp_path / "copy")
    for command in (each for each in commands() if each not in SERVERS):
        for arguments in ARGUMENTS.get(command, [""]):
            fresh = False
            for format in formats:
                if not fresh:
                    shutil.rmtree(copy.root, ignore_errors=True)
                    shutil.copytree(planted.root, copy.root)
                if command == "sync":
                    copy.run("trust", "--yes")
                words = [*command.split(), *filter(None, arguments.split(" ")), "--format", format]
                result = CliRunner().invoke(
                    app, ["--cwd", str(copy.root), *words], None, None, False
                )
                fresh = result.exit_code == 2  # It refused the format.
                assert not (fresh and format == "text"), (
                    f"give `{command}` ARGUMENTS: {result.output}"
                )
                yield command, format, result


def tool_runs(planted):
    with planted.open() as memory:
        tools = memory.tools()
        for tool in tools:
            needs = tool.input_schema.get("required")
            assert not needs or tool.name in TOOL_ARGUMENTS, f"give {tool.name} TOOL_ARGUMENTS"
            for arguments in TOOL_ARGUMENTS.get(tool.name, [{}]):
                yield f"tool {tool.name}", repr(tools.call(tool.name, arguments))


def hook_runs(planted, monkeypatch):
    calls = [("Write", {"file_path": "src/d.py", "content": BREACH})]
    calls += [("Bash", {"command": f"deploy {TOKEN}"})]
    for host in map(host_named, HOSTS):
        for event, kind in host.events.items():
            for tool, arguments in calls if kind.endswith("_tool") else calls[:1]:
                payload = {
                    "hook_event_name": event,
                    "cwd": str(planted.root),
                    "prompt": "Renew the gateway certificate",
                }
                payload |= {host.session_key: f"{host.name}-{event}"}
                payload |= {"tool_name": tool, "tool_input": arguments}
                stdin, stdout = io.BytesIO(json.dumps(payload).encode()), io.BytesIO()
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stdin, "utf-8"))
                with contextlib.redirect_stdout(wrapper := io.TextIOWrapper(stdout, "utf-8")):
                    HookRun().respond([host.name])
                wrapper.flush()
                yield f"hook {host.name} {kind}", stdout.getvalue().decode()


def test_no_way_out_gives_a_secret_or_shows_others_what_is_private(
    planted, tmp_path, home, mem0, monkeypatch
):
    everything, shared = [], []
    for command, format, result in command_runs(planted, tmp_path):
        everything.append((f"{command} {format}", result.output))
        if command == "pull-request" or not (format in FOR_ONESELF or command in KEEP_PRIVATE):
            shared.append((f"{command} {format}", result.stdout))
    shared.append(("the provider", repr(mem0.rows)))
    everything += [shared[-1], *hook_runs(planted, monkeypatch), *tool_runs(planted)]

    def holding(outputs, *words):
        return {
            name: line[max(line.index(word) - 150, 0) :][:250]
            for name, output in outputs
            for line in output.splitlines()
            for word in words
            if word in line
        }

    leaks = [*holding(everything, SECRET[:8]).items()]
    leaks += holding(shared, PRIVATE, "acme-pays", str(home)).items()
    assert not leaks, "\n".join(map(": ".join, leaks))
    # The planted text did reach each kind of way out.
    assert holding(everything, "REDACTED").keys() >= {
        *("recall prompt", "check sarif", "list html", "pull-request markdown", "export text"),
        *("tool recall", "tool show", "the provider", "hook claude prompt"),
        *(f"hook {host} before_tool" for host in HOSTS),
    }
    assert holding(everything, PRIVATE).keys() >= {"recall text", "check json", "export text"}
