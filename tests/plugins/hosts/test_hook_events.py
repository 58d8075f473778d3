import json
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from hardwon_plugins.hosts.events import read_event
from hardwon_plugins.hosts.known import HOSTS, caller


@pytest.fixture
def files_of(tmp_path):
    for name in ("src/a.py", "src/b c.py", "Makefile", "app/[id]/page.tsx"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def files_of(host, payload):
        event = read_event(host, payload, str(tmp_path))
        return [Path(f).relative_to(tmp_path).as_posix() for f in (event.files if event else ())]

    return files_of


def tool(name, response="", **given):
    event = {"hook_event_name": "PostToolUse", "tool_use_id": "call-1"}
    return event | {"tool_name": name, "tool_input": given, "tool_response": response}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("cat src/a.py|head", ["src/a.py"]),
        ("sed -n '1,20p' 'src/b c.py' Makefile", ["src/b c.py", "Makefile"]),
        (r"cat src/b\ c.py app/\[id\]/page.tsx", ["src/b c.py", "app/[id]/page.tsx"]),
        ('bash -lc "cd src && nl -ba a.py"', ["src/a.py"]),
        ("pytest src/a.py::test_b", ["src/a.py"]),
        ("ls src && echo 'unclosed", []),
        ("cat " + "x" * 100_000, []),
        ("(cd app && ls) && cat src/a.py", ["src/a.py"]),
        ("git -C src diff a.py", ["src/a.py"]),
        ("git show HEAD~2:src/a.py", ["src/a.py"]),
        ("cat src/*.py", ["src/a.py", "src/b c.py"]),
        ("grep -rn x app", ["app/[id]/page.tsx"]),
        ("grep -rn x . | head; ls src", []),
        ("cd src && find . -name '*.py'", []),
    ],
    ids=range(14),
)
def test_files_are_found_in_a_shell_command(files_of, command, files):
    assert files_of("codex", tool("Bash", command=command)) == files


@pytest.mark.parametrize(
    ("prompt", "files"),
    [
        ("Look at `src/a.py:12`, please.", ["src/a.py"]),
        ("Fix @src/a.py.", ["src/a.py"]),
        ('Fix @"src/b c.py", not "src/a.py or another"', ["src/a.py", "src/b c.py"]),
        (r"Fix @src/b\ c.py now", ["src/b c.py"]),
        ("修复src/a.py的问题", ["src/a.py"]),
        ("Create src/new.py, and/or see https://example.org/a.py", ["src/new.py"]),
    ],
)
def test_files_are_found_in_a_prompt(files_of, prompt, files):
    assert files_of("claude", {"hook_event_name": "UserPromptSubmit", "prompt": prompt}) == files


def test_files_are_found_in_a_patch_but_not_in_its_content(files_of):
    patch = "*** Update File: old name.py\r\n*** Move to: src/new.py\n+*** Add File: no.py\n"
    assert files_of("codex", tool("apply_patch", command=patch)) == ["old name.py", "src/new.py"]


def test_gemini_runs_a_command_in_its_dir_path(files_of):
    event = tool("run_shell_command", command="cat a.py", dir_path="src")
    assert files_of("gemini", event) == ["src/a.py"]


def test_gemini_gets_nothing_after_a_failed_read_since_it_would_drop_it(files_of):
    assert files_of("gemini", tool("read_file", {"error": {"type": "x"}}, file_path="a.py")) == []


def test_what_gemini_wraps_around_a_prompt_is_not_searched():
    text = "<hook_context>Old.</hook_context>\n\nExplain\n--- Content from referenced files ---\nx"
    event = read_event("gemini", {"hook_event_name": "BeforeAgent", "prompt": text}, ".")
    assert event.prompt == "Explain"


def test_gemini_tells_a_failure_by_its_exit_code():
    def after(content):
        return read_event("gemini", tool("run_shell_command", {"llmContent": content}), ".")

    assert after("Output: no disk\nExit Code: 2\nProcess Group PGID: 1").error == "no disk"
    assert after("Output: fine\nExit Code: 0") is None


@pytest.mark.parametrize(
    ("output", "code", "failed"),
    [
        ("no disk", 1, True),
        ("ValueError: only quoted", 0, False),
        ("ValueError: for real", None, True),
        ("all fine", None, False),
    ],
)
def test_codex_tells_a_failure_by_its_transcript_or_else_the_output(tmp_path, output, code, failed):
    line = {"payload": {"type": "item_completed", "item": {"id": "call-1", "exit_code": code}}}
    (tmp_path / "log").write_text(f"half a line\n{json.dumps(line)}\n", encoding="utf-8")
    payload = tool("Bash", output, command="make") | {"transcript_path": str(tmp_path / "log")}
    event = read_event("codex", payload, str(tmp_path))
    assert (event and event.error) == (output if failed else None)


def test_an_interrupted_command_is_no_failure():
    payload = tool("Bash") | {"error": "Interrupted", "is_interrupt": True}
    assert read_event("claude", payload, ".") is None


def test_cursor_running_claudes_hook_gets_nothing():
    payload = {"hook_event_name": "SessionStart", "cursor_version": "3"}
    assert caller("claude", payload, ".") is None


ANYTHING = st.none() | st.integers() | st.text() | st.just("\ud800\0") | st.lists(st.text())
NESTED = st.dictionaries(st.sampled_from(["command", "file_path", "llmContent"]), ANYTHING)
KEYS = ["cwd", "prompt", "error", "session_id", "tool_input", "tool_response", "transcript_path"]


@given(
    st.sampled_from(HOSTS),
    st.sampled_from(["SessionStart", "UserPromptSubmit", "PostToolUse"]),
    st.sampled_from(["Bash", "Read", "apply_patch"]),
    st.dictionaries(st.sampled_from(KEYS), ANYTHING | NESTED),
)
def test_fields_of_any_type_give_an_event_of_plain_text(host, name, tool_name, fields):
    event = read_event(host, fields | {"hook_event_name": name, "tool_name": tool_name}, ".")
    texts = [event.session, event.cwd, event.prompt, event.error, *event.files] if event else []
    assert b"\0" not in "".join(texts).encode()
