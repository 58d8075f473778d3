"""Which repository judges a call, and what counts as proof that a command passed."""

import json
import os

import pytest

from hardwon_plugins.hosts.events import bare_event
from hardwon_plugins.hosts.guarding import Guarding
from hardwon_plugins.hosts.known import host_named
from support import Repo
from support.guards import guarded

EVAL = {"forbid": r"eval\(", "action": "block"}
TEST_FIRST = {"before": "git commit", "run": "make test", "action": "block"}


def event(cwd, tool="", arguments=None, host="claude", **fields):
    """A new object each time, as each hook call is a new process."""
    ids = {"session_id": "s", "conversation_id": "s", "cwd": str(cwd)}
    payload = ids | {"tool_name": tool, "tool_input": arguments} | fields
    host = host_named(host)
    return Guarding(bare_event(host, payload, "."), timeout=30, warn=pytest.fail)


def denies(cwd, line, host="claude"):
    return event(cwd, "Bash", {"command": line}, host).before_tool().deny


def denies_edit(cwd, tool, host="claude", **arguments):
    return event(cwd, tool, arguments, host).before_tool().deny


def block(repo, *commands, **keys):
    repo.lesson("no", "No.", guards=[{"command": c, "action": "block"} | keys for c in commands])
    repo.commit()


@pytest.fixture
def other(tmp_path):
    return Repo.create(tmp_path / "other")


def test_git_answers_to_the_repository_that_it_acts_on(repo, other):
    block(repo, "git push", "terraform destroy")
    block(other, "git stash", "npm publish")
    expected = {
        "git -C ../other push": False,
        f"cd {other.root} && git push": False,
        "git --git-dir=../other/.git push": False,
        "git stash; npm publish; git -C ../other status": False,
        "git -C ../other stash": True,
        "cd .. && cd other && npm publish": True,
        "cd ../other && terraform destroy": True,
        "(cd ../other && git push); git push": True,
        "pushd ../other; popd; git push": True,
        "cd ../other && git -C ../repo push": True,
        'cd "$SOMEWHERE" && git push': True,
    }
    assert {line: denies(repo.root, line) for line in expected} == expected


def test_the_branch_is_that_of_the_worktree_that_git_acts_on(repo, tmp_path):
    block(repo, "git commit", branch="main")
    repo.git("worktree", "add", "--quiet", tmp_path / "topic")
    assert not denies(repo.root, "cd ../topic && git commit")
    assert denies(repo.root, "git -C ../topic switch -c new && git commit")
    assert denies(tmp_path / "topic", "git -C ../repo commit")


@pytest.mark.parametrize("where", ["repo/nested", "other", "."])
def test_the_sessions_repository_still_judges_after_the_shell_has_left_it(repo, other, where):
    block(repo, "terraform destroy")
    guarded(repo, EVAL, {".gitignore": "nested\n"})
    Repo.create(repo.root / "nested")
    event(repo.root, host="codex", source="startup").session.begin()
    away = repo.root.parent / where
    assert denies(away, "terraform destroy", "codex")
    repo.write("a.py", "eval(x)\n")
    assert "a.py:1" in event(away, host="codex").end_of_turn().text


def test_a_prompt_is_enough_to_tell_where_the_session_began(repo, other):
    block(repo, "terraform destroy")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hello"}
    repo.run("hook", "codex", stdin=json.dumps(prompt | {"cwd": str(repo.root)}))
    assert denies(other.root, "terraform destroy", "codex")


def test_a_session_that_is_resumed_elsewhere_belongs_there(repo, other):
    block(repo, "terraform destroy")
    event(repo.root, source="startup")
    event(other.root, source="resume")
    assert not denies(other.root, "terraform destroy")


def test_a_test_in_another_repository_proves_nothing_here(repo, other):
    guarded(repo, TEST_FIRST)
    for line in ("cd ../other && make test", "make -C ../other test"):
        event(repo.root, "Bash", {"command": line}).after_tool()
    event(other.root, "Bash", {"command": "make test"}).after_tool()
    assert denies(repo.root, "git commit")
    event(other.root, "Bash", {"command": "cd ../repo && make test"}).after_tool()
    assert not denies(repo.root, "git commit")


@pytest.mark.parametrize(
    ("host", "result"),
    [
        ("claude", {"tool_response": {"backgroundTaskId": "b1", "timedOutAfterMs": 1000}}),
        ("claude", {"tool_response": {"interrupted": True}}),
        ("codex", {"tool_response": "ok"}),
        ("gemini", {"tool_response": {"llmContent": "Output: (empty)\nSignal: 9\n"}}),
        ("gemini", {"tool_response": {"llmContent": "Command was cancelled by user."}}),
        ("gemini", {"tool_response": {"llmContent": "Command moved to background (PID: 1)."}}),
        ("cursor", {"tool_output": "{}"}),
    ],
)
def test_a_command_that_was_not_seen_to_exit_with_0_does_not_count(repo, host, result):
    guarded(repo, TEST_FIRST)
    event(repo.root, "Bash", {"command": "make test"}, host, **result).after_tool()
    assert denies(repo.root, "git commit", host)


@pytest.mark.parametrize(
    ("job", "code", "edit", "counts"),
    [("7", 0, False, True), ("7", 2, False, False), ("8", 0, False, False), ("7", 0, True, False)],
)
def test_copilots_slow_command_counts_once_its_exit_code_is_read(repo, job, code, edit, counts):
    def after(tool, arguments, status):
        result = {"text_result_for_llm": f"output\n<{status}>"}
        event(repo.root, tool, arguments, "copilot", tool_result=result).after_tool()

    guarded(repo, TEST_FIRST)
    after("Bash", {"command": "make test"}, "command with shellId: 7 is still running")
    after("read_bash", {"shellId": "7"}, "command with shellId: 7 is still running")
    assert denies(repo.root, "git commit", "copilot")
    if edit:
        repo.write("a.py", "a = 1\n")
    after("read_bash", {"shellId": job}, f"shellId: {job} completed with exit code {code}")
    assert denies(repo.root, "git commit", "copilot") != counts


def test_an_edit_is_judged_as_one_to_the_file_that_is_really_written(repo, other):
    guarded(other, EVAL, {"src/a.py": "a = 1\n"}, files=["src/*"])
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", other.root, "sub")
    os.symlink("src", other.root / "lib")
    os.symlink("src/a.py", other.root / "link.py")
    for cwd, path in [
        (repo.root, "sub/src/a.py"),
        (other.root, "lib/a.py"),
        (other.root, "link.py"),
        (other.root.parent, "other/lib/new.py"),
    ]:
        assert denies_edit(cwd, "Write", file_path=path, content="eval(x)")
    assert not denies_edit(other.root, "Write", file_path="b.py", content="eval(x)")


def test_a_superproject_protects_the_files_of_its_submodule(repo, other):
    guarded(other, EVAL, {"a.py": "a = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", other.root, "sub")
    guarded(repo, {"protect": True, "action": "block"}, files=["sub/*"])
    assert denies_edit(repo.root, "Write", file_path="sub/a.py", content="a = 2")


def test_an_edit_that_fits_only_loosely_has_its_new_text_judged(repo):
    guarded(repo, EVAL, {"gen/p.py": "a = f(“x”, 1)\n"}, files=["gen/*"])
    change = {"old_string": 'f("x",1)', "new_string": "eval(x)"}
    patch = "*** Begin Patch\n  *** Add File: gen/q.py\n+eval(x)\n*** End Patch\n"
    assert denies_edit(repo.root, "Edit", file_path="gen/p.py", **change)
    assert denies_edit(repo.root, "replace", "gemini", file_path="p.py", **change)
    assert denies_edit(repo.root, "apply_patch", "codex", command=patch)


def test_a_file_that_turns_out_otherwise_is_judged_again_after_the_edit(repo):
    guarded(repo, EVAL, {"a.py": "eval(old)\na = literal(“x”)\n"})
    edit = {"file_path": "a.py", "old_string": "liter  al", "new_string": "eval"}
    assert not denies_edit(repo.root, "Edit", **edit)
    repo.write("a.py", "eval(old)\na = eval(“x”)\n")
    said = event(repo.root, "Edit", edit).after_tool()
    assert ("a.py:2" in said, "a.py:1" in said) == (True, False)


def test_the_tools_of_copilot_in_vs_code_are_judged(repo):
    block(repo, "git push")
    guarded(repo, EVAL, {"a.py": "a = 1\n"})
    step = {"filePath": str(repo.root / "a.py"), "oldString": "1", "newString": "eval(x)"}
    calls = {
        "create_file": {"filePath": "b.py", "content": "eval(x)"},
        "replace_string_in_file": step,
        "multi_replace_string_in_file": {"replacements": [step]},
        "insert_edit_into_file": {"filePath": "a.py", "code": "# ...existing code...\neval(x)"},
        "run_in_terminal": {"command": "git push"},
    }
    assert [n for n, each in calls.items() if not denies_edit(repo.root, n, "vscode", **each)] == []
