"""Real hosts install the bundle, and send hooks to the running server, against a mock model."""

import json
import subprocess

import pytest

from real.mock_model import MockModel
from real.test_hosts import (
    PROMPT,
    Claude,
    Codex,
    Copilot,
    Gemini,
    add_guards,
    first_with,
    installed,  # noqa: F401
)
from support import HARDWON, PROJECT, Repo
from support.fixes import REASON, commit_fix

pytestmark = pytest.mark.slow

DENIED = "hardwon stopped this call"
BY_PROMPT = "Invoice rounding uses decimals: floats lose cents."


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot], ids=lambda kind: kind.name)
def host(request, installed, repo, home, tmp_path):  # noqa: F811
    """A host with the bundle, installed from a clone that holds it."""
    clone = Repo.create(tmp_path / "clone")
    subprocess.run(
        ["cp", "-R", PROJECT / "bundle", PROJECT / ".claude-plugin", clone.root], check=True
    )
    clone.commit()
    repo.write("src/pay.py", "fee = 1\n")
    repo.commit()
    with MockModel() as model:
        host = request.param(repo, home, model)
        for arguments in host.install(clone.root):
            host.call(arguments)
        host.bundled = True
        yield host
        model.shutdown()


def add_lessons(repo):
    repo.lesson("standing", "Never log a card number.", type="invariant", severity="high")
    repo.lesson("by-prompt", BY_PROMPT, files=["tax/*"])
    # The server finds it only if it has the same home as the command.
    repo.run("remember", "Staging sleeps on Sundays.", "--tier", "personal", "--file", "deploy/*")
    add_guards(repo)
    repo.run("list")


def test_with_no_hardwon_files_an_undone_fix_is_heard_of(host):
    commit_fix(host.repo)
    undo = host.shell("sed -i 's/rewind_and_read(file)/file.readall()/' src/upload.py")
    requests, _ = host.run("Hello", [undo])
    assert first_with("Fix empty uploads", requests[2:]) == 0
    assert REASON.partition(" was ")[0] in requests[2]
    assert all(
        skill in requests[0] for skill in ("learn-from-history", "enforce-my-rules", "find-twins")
    )
    assert host.repo.git("status", "--porcelain", "--ignored").split() == ["M", "src/upload.py"]


@pytest.mark.parametrize("set_up", [False, True], ids=["alone", "with-a-set-up"])
def test_a_guard_denies_and_each_thing_is_said_once(host, set_up):
    if set_up:
        host.repo.run("setup", host.name, "--apply")
    add_lessons(host.repo)
    script = [
        host.create("src/new.py", "eval(x)"),
        host.shell("rm -f src/pay.py"),
        host.create("src/out.py", "print(x)"),
        host.tool("recall", task="When does staging sleep?"),
    ]
    requests, printed = host.run(PROMPT, script)
    assert host.repo.git("status", "--porcelain").split() == ["??", "src/out.py"]
    assert first_with("floats lose cents", requests) == 0
    assert first_with("Staging sleeps on Sundays", requests) == 4
    once = ("Never log a card number", "floats lose cents", "This edit breaks a guard")
    assert [requests[-1].count(text) for text in once] == [1, 1, 1]
    assert requests[-1].count(DENIED) == 2
    if not (set_up and host.name == "gemini"):  # It may start the set-up's server twice.
        assert requests[-1].count("hardwon holds this repository") == 1
    assert "Failed" not in printed, printed


def test_without_the_program_the_user_is_told_once_how_to_install_it(host):
    del host.path[0]
    host.verbose = True
    requests, printed = host.run("Hello", [host.create("src/new.py", "x = 1")])
    told = requests[-1] if host.name in ("codex", "copilot") else printed
    if host.name == "claude":
        told = str([json.loads(e).get("output") for e in printed.splitlines() if e[:1] == "{"])
    if host.name == "gemini":  # It prints a start's message in two places.
        told = told.partition("Hook system message")[2]
    assert told.count("pipx install") == 1, printed
    assert (host.repo.root / "src/new.py").exists()


@pytest.mark.parametrize("host", [Claude, Codex], indirect=True)
def test_without_its_server_no_blocking_guard_is_passed_for_good(host):
    add_guards(host.repo)
    for top in (host.home, host.repo.root.parent):  # A host may have made a copy.
        for file in top.rglob("mcp.json"):
            file.write_text(file.read_text("utf-8").replace('"mcp"', '"--version"'), "utf-8")
    host.verbose = True
    script = [host.create("src/new.py", "eval(x)"), host.shell("rm -f src/pay.py")]
    requests, printed = host.run("Hello", script)
    assert first_with(DENIED, requests) == 2
    assert first_with("Before you finish", requests) == 3
    assert (host.repo.root / "src/pay.py").exists()
    assert {"claude": "not connected", "codex": "PreToolUse Failed"}[host.name] in printed


@pytest.mark.parametrize("host", [Claude, Codex], indirect=True)
def test_a_server_that_is_slow_to_start_still_answers_the_first_events(host):
    add_lessons(host.repo)
    slow = host.repo.root.parent / "hardwon"
    slow.write_text(f'#!/bin/sh\n[ "$1" = mcp ] && sleep 2\nexec {HARDWON} "$@"\n', "utf-8")
    slow.chmod(0o755)
    host.path[0] = str(slow.parent)
    requests, printed = host.run(PROMPT, [host.create("src/new.py", "eval(x)")])
    assert first_with("floats lose cents", requests) == 0, printed
    assert first_with(DENIED, requests) == 1
