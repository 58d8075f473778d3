import json
import runpy

from support import PROJECT

FILES = runpy.run_path(str(PROJECT / "bundle/generate.py"))["files"]()
NO_EVAL = [{"forbid": r"\beval\(", "action": "block"}]


def test_the_committed_bundle_is_what_the_tables_give():
    tops = ("bundle/plugin", "bundle/gemini", ".claude-plugin")
    paths = (p for top in tops for p in (PROJECT / top).rglob("*"))
    found = {p.relative_to(PROJECT).as_posix(): p.read_text("utf-8") for p in paths if p.is_file()}
    assert found == FILES, "run `python bundle/generate.py`"


def test_the_skills_name_tools_and_arguments_that_exist(memory):
    known = {tool.name: tool.input_schema["properties"] for tool in memory.tools()}
    for text in (text for path, text in FILES.items() if path.endswith("SKILL.md")):
        tool, *arguments = text.split("`")[1::2]
        assert set(arguments) <= known[tool].keys()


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
