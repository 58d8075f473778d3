import json
import os
from pathlib import Path

import pytest

from hardwon_plugins.hosts.log import Call, Log
from support import HARDWON


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(HARDWON).parent}{os.pathsep}{os.environ['PATH']}")


def troubles(report):
    """The findings that are not ok, less the hook's time, which depends on the machine."""
    found = [each for each in report["findings"] if each["status"] != "ok"]
    assert all(each["remedy"] for each in found)
    return {each["check"]: each for each in found if each["check"] != "hook"}


def test_a_sound_setup_has_no_finding_and_its_trial_is_not_counted(repo):
    repo.lesson("twice", "Webhooks arrive twice.")
    repo.run("setup", "claude", "--apply")
    repo.run("doctor")
    report = repo.json("doctor")
    checks = [each["check"] for each in report["findings"]]
    assert checks == ["config", "store", "index", "plugins", "claude", "hook"]
    assert (troubles(report), report["sessions"]) == ({}, [])


def test_a_broken_config_is_an_error_and_the_hosts_are_still_checked(repo):
    repo.write(".hardwon/config.yml", "areas: [")
    found = troubles(repo.json("doctor", code=1))
    assert (found["config"]["status"], found["hosts"]["status"]) == ("error", "warning")


def test_each_fault_is_named_with_its_remedy(repo):
    repo.write(".hardwon/config.yml", "plugins: [absent]\naraes: {}\n")
    repo.run("list")
    next((repo.root / ".git/hardwon/.cache").glob("index-*.sqlite")).write_bytes(b"junk" * 999)
    repo.lesson("odd", "Text.", severity="urgent")
    for host in ("claude", "codex"):
        repo.run("setup", host, "--apply")
    (repo.root / ".mcp.json").unlink()
    repo.write(".gemini/settings.json", "{")
    repo.write(".cursor/mcp.json", json.dumps({"mcpServers": {"hardwon": {"command": "/gone"}}}))
    found = troubles(repo.json("doctor", code=1))
    said = {check: f"{each['message']}; {each['remedy']}" for check, each in found.items()}
    for check, words in {
        "config": "araes",
        "store": "odd.md",
        "index": "corrupt",
        "plugins": "absent",
        "claude": "lack MCP; run `hardwon setup claude --apply`",
        "codex": "trust it, and approve the hooks",
        "gemini": "does not parse",
        "cursor": "/gone",
    }.items():
        assert words in said[check]


def test_the_log_shows_bytes_a_session_lessons_sent_most_and_never_and_trouble(repo):
    for name in ("often", "once", "never"):
        repo.lesson(name, f"Sent {name}.")
    log = Log(repo.root / ".git/hardwon/.cache")
    log.write(Call("SessionStart", "claude", "first", sent=["often"], bytes=100))
    log.write(Call("PostToolUse", "claude", "first", sent=["once"], bytes=20))
    with log.path.open("ab") as file:
        file.write(b'{"cut short\n{"bytes": "many", "session": "x"}\n')
    log.write(Call("SessionStart", "codex", "second", sent=["often"], bytes=7))
    log.write(Call(host="codex", problem="stdin did not hold an event"))
    report = repo.json("doctor")
    assert [(s["session"], s["bytes"]) for s in report["sessions"]] == [
        ("second", 7),
        ("first", 120),
    ]
    assert report["most_sent"][0] == {"id": "often", "times": 2}
    assert report["never_sent"] == ["never"]
    assert "stdin did not hold" in troubles(report)["hook log"]["message"]
