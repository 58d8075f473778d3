import json
import subprocess

import pytest

from hardwon_plugins.hosts import bundle
from support import HARDWON, PROJECT

NO_EVAL = [{"forbid": r"\beval\(", "action": "block"}]


def test_the_committed_bundle_is_what_the_tables_give():
    paths = (p for top in ("bundle", ".claude-plugin") for p in (PROJECT / top).rglob("*"))
    found = {p.relative_to(PROJECT).as_posix(): p.read_text("utf-8") for p in paths if p.is_file()}
    assert found == bundle.files(), "run `python -m hardwon_plugins.hosts.bundle`"


def test_the_skills_name_tools_and_arguments_that_exist(memory):
    known = {tool.name: tool.input_schema["properties"] for tool in memory.tools()}
    for text in (text for path, text in bundle.files().items() if path.endswith("SKILL.md")):
        tool, *arguments = text.split("`")[1::2]
        assert set(arguments) <= known[tool].keys()


@pytest.mark.parametrize("path", [p for p in bundle.files() if p.endswith("hooks.json")])
def test_only_a_user_without_the_program_is_told_how_to_install_it(path):
    group = json.loads(bundle.files()[path])["hooks"]["SessionStart"][-1]
    command = ["/bin/sh", "-c", group.get("hooks", [group])[0]["command"]]
    folder = HARDWON.rpartition("/")[0]
    assert subprocess.check_output(command, env={"PATH": folder}) == b""
    assert "pipx install" in str(json.loads(subprocess.check_output(command, env={"PATH": "/no"})))


def send(repo, *options, **fields):
    stdin = json.dumps({"session_id": "s", "cwd": str(repo.root)} | fields)
    return repo.run("hook", "claude", *options, stdin=stdin).stdout


def write(id):
    given = {"file_path": "a.py", "content": "eval(x)"}
    call = {"tool_name": "Write", "tool_input": given, "tool_use_id": id}
    return {"hook_event_name": "PreToolUse"} | call


def test_with_a_set_up_too_the_first_entry_to_hear_of_an_event_answers_it(repo):
    repo.lesson("no-eval", "Requests are parsed.", guards=NO_EVAL)
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    assert "remember" in send(repo, **start)
    assert send(repo, "--bundle", **start) == ""
    for id, (first, second) in enumerate([([], ["--bundle"]), (["--bundle"], [])]):
        assert "deny" in send(repo, *first, **write(str(id)))
        assert send(repo, *second, **write(str(id))) == ""
    for id in "xy":  # The set-up is gone, and the session goes on.
        assert "deny" in send(repo, "--bundle", **write(id))


def test_a_set_up_that_the_host_does_not_run_does_not_silence_the_bundle(repo):
    repo.lesson("no-eval", "Requests are parsed.", guards=NO_EVAL)
    repo.run("setup", "claude", "--apply")
    assert all("deny" in send(repo, "--bundle", **write("same")) for _ in range(2))


def test_outside_git_the_bundle_says_and_writes_nothing(repo, home, tmp_path):
    repo.run("remember", "Invoices round in decimals.", "--tier", "personal")
    (folder := tmp_path / "plain").mkdir()
    before = sorted(home.rglob("*"))
    events = [{"hook_event_name": name} for name in ("SessionStart", "UserPromptSubmit", "Stop")]
    for event in (*events, write("1")):
        assert send(repo, "--bundle", cwd=str(folder), prompt="round invoices", **event) == ""
    assert (sorted(home.rglob("*")), list(folder.iterdir())) == (before, [])
