import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time

import pytest

from hardwon_plugins.hosts.answer import answer
from hardwon_plugins.hosts.events import read_event
from hardwon_plugins.hosts.log import MAX_BYTES, Call, Log
from support import HARDWON, Repo

STANDING = "Never log a card number."
SCOPED = "Webhooks arrive twice, so payouts must be idempotent."
CARD = "Install the extras with uv sync."
ERROR = "ModuleNotFoundError: No module named 'missing_dep'"

START = {"hook_event_name": "SessionStart", "source": "startup"}
READ = {
    "hook_event_name": "PostToolUse",
    "tool_name": "Read",
    "tool_input": {"file_path": "src/app.py"},
}


def prompt(text):
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


FITTING = prompt("Why do webhooks arrive twice for payouts?")


@pytest.fixture
def shop(repo):
    repo.write("src/app.py", "x = 1\n")
    repo.lesson("standing", STANDING, type="invariant")
    repo.lesson("scoped", SCOPED, files=["src/app.py"])
    repo.lesson("card", f"{ERROR}\n{CARD}", type="failure")
    return repo


def log_of(repo):
    return Log(repo.root / ".git/hardwon/.cache")


def ask(repo, payload, host="claude"):
    """The text that the hook would send, worked out in this process."""
    event = read_event(host, {"session_id": "s"} | payload, str(repo.root))
    if event is None:
        return ""
    with repo.open(timeout=60) as memory:
        text, call = answer(memory, host, event)
    log_of(repo).write(call)
    return text


def run(repo, payload, *arguments, **options):
    """The text that a real hook process sends."""
    stdin = payload
    if isinstance(payload, dict):
        stdin = json.dumps({"session_id": "s"} | payload, ensure_ascii=False).encode()
    done = repo.spawn("hook", *(arguments or ["claude"]), stdin=stdin, timeout=30, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    if not done.stdout:
        return ""
    output = json.loads(done.stdout)
    text = output["hookSpecificOutput"].pop("additionalContext")
    assert output == {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"]}}
    return text


def eventually(attempt):
    """On a busy machine the hook may run out of time, and leave the index to another process."""
    deadline = time.monotonic() + 60
    while not (result := attempt()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return result


def test_a_session_starts_with_standing_lessons_and_when_to_record(shop):
    text = ask(shop, START)
    assert STANDING in text
    assert "When the user corrects you" in text
    assert SCOPED not in text


def test_an_unrelated_prompt_or_file_gets_silence(shop):
    assert ask(shop, prompt("Rename the logo")) == ""
    assert ask(shop, READ | {"tool_input": {"file_path": "README.md"}}) == ""


@pytest.mark.parametrize("payload", [FITTING, prompt("Explain @src/app.py."), READ])
def test_a_lesson_is_sent_once_a_session_and_again_after_compaction(shop, payload):
    ask(shop, START)
    assert SCOPED in ask(shop, payload)
    assert ask(shop, payload) == ""
    assert ask(shop, START | {"source": "resume"}) == ""
    assert SCOPED in ask(shop, payload | {"session_id": "another"})
    assert STANDING in ask(shop, START | {"source": "compact"})
    assert SCOPED in ask(shop, payload)


def test_thirty_reads_of_one_file_send_each_of_its_lessons_once(shop):
    for number in range(10):
        shop.lesson(f"more-{number}", f"Rule {number}: topic{number}.", files=["src/app.py"])
    sent = "".join(ask(shop, READ) for _ in range(30))
    assert [sent.count(f"Rule {number}:") for number in range(10)] == [1] * 10


def test_a_subagent_has_a_history_of_its_own(shop):
    ask(shop, START)
    ask(shop, READ)
    assert STANDING in ask(shop, {"hook_event_name": "SubagentStart", "agent_id": "a"})
    assert SCOPED in ask(shop, READ | {"agent_id": "a"})


def test_gemini_gets_the_opening_with_its_first_prompt(shop):
    hello = {"hook_event_name": "BeforeAgent", "prompt": "hello"}
    ask(shop, START, "claude")
    assert ask(shop, START, "gemini") == ""
    assert STANDING in ask(shop, hello, "gemini")
    assert ask(shop, hello, "gemini") == ""


def test_a_failed_command_brings_its_card(shop):
    failed = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash"}
    assert ask(shop, failed | {"error": "Exit code 1\nPermission denied"}) == ""
    assert CARD in ask(shop, failed | {"error": f"Exit code 1\n{ERROR}"})


def test_the_answer_stays_within_the_hosts_limit(shop):
    for number in range(60):
        text = f"规则{number} " + "必须验证用户身份 " * 200
        shop.lesson(f"long-{number}", text, title=text[:150], files=["src/*"], severity="high")
    ask(shop, START, "gemini")
    text = ask(shop, {"hook_event_name": "BeforeAgent", "prompt": "fix src/app.py"}, "gemini")
    assert 4_500 < len(text.encode()) <= 10_000
    assert "left out" in text


@pytest.mark.parametrize(
    ("host", "files", "source", "repeated"),
    [
        ("claude", {}, "AGENTS.md", False),
        ("claude", {"CLAUDE.md": "Be brief."}, "AGENTS.md", True),
        ("claude", {"CLAUDE.md": "See @AGENTS.md."}, "AGENTS.md", False),
        ("claude", {"CLAUDE.md": "```\n@AGENTS.md\n```"}, "AGENTS.md", True),
        ("claude", {}, ".claude/rules/api.md", False),
        ("codex", {}, "AGENTS.md", False),
        ("codex", {}, "web/AGENTS.md", True),
        ("codex", {}, "CLAUDE.md", True),
        ("gemini", {}, "AGENTS.md", True),
        ("gemini", {}, "web/GEMINI.md", False),
        (
            "gemini",
            {".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'},
            "AGENTS.md",
            False,
        ),
    ],
)
def test_lessons_from_files_that_the_host_loads_are_not_repeated(
    repo, host, files, source, repeated
):
    for name, text in {source: "- Use pnpm.", **files}.items():
        repo.write(name, text)
    repo.lesson("copied", "Use pnpm.", origin={"source": source})
    text = ask(repo, START, host) + ask(repo, prompt("hello"), host)
    assert text.count("Use pnpm.") == repeated


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_real_payloads_get_the_right_lesson(shop, shared, host):
    wanted = {
        "PostToolUse": SCOPED,
        "PostToolUse.edit": SCOPED,
        "UserPromptSubmit": SCOPED,
        "AfterTool": SCOPED,
        "AfterTool.edit": SCOPED,
        "BeforeAgent": SCOPED,
        "BeforeAgent.wrapped": SCOPED,
        "PostToolUseFailure": CARD,
        "PostToolUse.shell-failed": CARD,
        "AfterTool.shell-failed": CARD,
    }
    files = sorted((shared / "contracts/payloads" / host).glob("*.json"))
    assert files
    for file in files:
        payload = json.loads(file.read_text("utf-8").replace("/repo", shop.root.as_posix()))
        text = ask(shop, payload | {"session_id": file.stem}, host)
        starts = "Start" in file.stem and host != "gemini"
        expected = STANDING if starts else wanted.get(file.stem)
        assert expected in text if expected else text == "", file.name


def test_the_process_works_from_a_subfolder_under_any_code_page(shop):
    shop.lesson("cyrillic", "Ошибка → ★ при возврате платежа", files=["refunds/*"])
    shop.commit()
    shop.run("list")
    event = prompt("Ошибка при возврате платежа") | {"cwd": str(shop.root / "src/deleted")}
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    assert eventually(lambda: "Ошибка → ★" in run(shop, event, env=environment))
    assert shop.git("status", "--porcelain") == ""


def test_a_current_index_needs_no_heavy_import(shop):
    shop.write(".hardwon/config.yml", "areas: {billing: ['src/*']}\n")
    ask(shop, START)
    command = [sys.executable, "-X", "importtime", HARDWON, "hook", "claude"]
    event = json.dumps(FITTING | {"session_id": "s"})

    def hook(stdin):
        return subprocess.run(command, cwd=shop.root, input=stdin, capture_output=True, text=True)

    eventually(lambda: hook(json.dumps(FITTING)).stdout)  # The process has caches of its own.
    done = hook(event)
    assert SCOPED in done.stdout
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    heavy = "pydantic yaml stevedore click rich subprocess tree_sitter httpx mcp filelock tomlkit"
    assert not imported & set(heavy.split())


@pytest.mark.parametrize("stdin", [b"", b"\xff\x00\x01", b"[]", b'{"a":', b"[" * 100_000])
def test_garbage_on_stdin_is_logged_and_nothing_else(repo, stdin):
    assert run(repo, stdin) == ""
    assert "stdin did not hold an event" in log_of(repo).calls()[-1].problem


def test_a_wrong_host_is_logged_and_nothing_else(repo):
    assert run(repo, START, "--verbose", "copilot") == ""
    assert "usage: hardwon hook" in log_of(repo).calls()[-1].problem


def test_the_hook_takes_cwd_before_or_after_its_name(shop, tmp_path):
    printed = shop.run("hook", "claude", stdin=json.dumps(FITTING)).stdout
    assert SCOPED in json.loads(printed)["hookSpecificOutput"]["additionalContext"]
    elsewhere = Repo.create(tmp_path / "elsewhere")
    assert eventually(lambda: SCOPED in run(elsewhere, READ, "claude", f"--cwd={shop.root}"))


def test_outside_a_repository_the_hook_is_silent(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    assert run(repo, START | {"cwd": str(tmp_path / "plain")}) == ""
    assert not any((tmp_path / "plain").iterdir())


def test_a_broken_config_is_logged_and_the_opening_comes_once_it_is_mended(shop):
    config = shop.write(".hardwon/config.yml", "areas: [")
    assert run(shop, START) == ""
    assert log_of(shop).calls()[-1].problem
    config.unlink()
    assert STANDING in ask(shop, prompt("hello"))


def test_a_corrupt_index_is_rebuilt(shop):
    shop.run("list")
    [index] = (shop.root / ".git/hardwon/.cache").glob("index-*.sqlite")
    index.write_bytes(b"not a database" * 500)
    assert eventually(lambda: SCOPED in run(shop, FITTING))


def test_a_locked_index_does_not_hold_the_hook(shop):
    shop.run("list")
    [index] = (shop.root / ".git/hardwon/.cache").glob("index-*.sqlite")
    with contextlib.closing(sqlite3.connect(index, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        shop.lesson("later", "Refunds need two approvals.", files=["src/app.py"])
        assert eventually(lambda: "Refunds need two" in run(shop, READ))


def test_an_index_that_the_hook_cannot_finish_is_finished_behind_it(shop):
    hurried = "from hardwon_plugins.hosts import hook; "
    hurried += "hook._INDEXING_SECONDS = 1e-9; hook.main(['claude'])"

    def hook(payload):
        stdin = json.dumps({"session_id": "s"} | payload)
        command = [sys.executable, "-P", "-c", hurried]
        return subprocess.run(command, cwd=shop.root, input=stdin, capture_output=True, text=True)

    shop.write("hardwon_plugins.py", "raise SystemExit('a checkout was imported')")
    assert hook(START).stdout == ""
    later = eventually(lambda: hook(FITTING).stdout)
    assert STANDING in later
    assert SCOPED in later


def test_stdin_that_never_closes_does_not_hold_the_hook(repo):
    command = [HARDWON, "hook", "claude"]
    with subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0
    assert "no answer within" in log_of(repo).calls()[-1].problem


def test_the_log_is_bounded_and_holds_no_prompt(shop):
    ask(shop, FITTING)
    log = log_of(shop)
    assert "arrive" not in log.path.read_text("utf-8")
    for number in range(2_000):
        log.write(Call("Stop", "claude", str(number), problem="x" * 900))
    assert sum(file.stat().st_size for file in log.path.parent.glob("hook.log*")) < 2.1 * MAX_BYTES
    assert log.calls()[-1].session == "1999"


def test_the_opening_after_compaction_holds_only_what_still_holds(shop):
    shop.write("terms.md", "Old terms.")
    shop.run("pin", "add", "terms.md")
    assert STANDING in ask(shop, START)
    shop.run("revoke", "standing", "--reason", "wrong")
    shop.write("terms.md", "Newer terms.")
    shop.lesson("newer", "Amounts are cents.")
    shop.lesson("news", "Uploads need a lock.", files=["upload/*"])
    opening = ask(shop, START | {"source": "compact"})
    assert STANDING not in opening
    assert ("Amounts are cents." in opening, "Newer terms." in opening) == (True, True)
    later = ask(shop, prompt("Go on."))
    assert ("Uploads need a lock." in later, "cents" in later) == (True, False)


@pytest.mark.parametrize("place", ["../beside", ".claude/worktrees/inside"])
def test_a_file_in_another_worktree_gets_its_lessons_once(shop, tmp_path, place):
    def read(root):
        return ask(shop, READ | {"tool_input": {"file_path": str(root / "src/app.py")}})

    shop.commit()
    shop.git("worktree", "add", "--quiet", place)
    assert read(Repo.create(tmp_path / "stranger").write("src/app.py").parents[1]) == ""
    assert SCOPED in read(shop.root / place)
    assert read(shop.root) == ""


def test_geminis_own_files_are_known_from_settings_with_comments(repo):
    repo.write(".gemini/settings.json", '{"context": {"fileName": "AGENTS.md"}} // Ours')
    repo.lesson("copied", STANDING, origin={"source": "AGENTS.md"})
    ask(repo, START, "gemini")
    assert STANDING not in ask(repo, {"hook_event_name": "BeforeAgent", "prompt": "Hi"}, "gemini")


def test_claude_is_not_sent_its_own_notes_wherever_it_keeps_them(repo, home):
    repo.write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/facts"}))
    repo.write(home / "facts/webhooks.md", SCOPED)
    assert SCOPED not in ask(repo, START) + ask(repo, FITTING)
    assert SCOPED in ask(repo, FITTING, "codex")


COPILOT = {"timestamp": "2026-01-01T00:00:00Z", "session_id": "s"}


def reply(repo, host, payload):
    return json.loads(repo.run("hook", host, stdin=json.dumps(payload)).stdout or "{}")


def test_copilot_gets_its_own_reply_through_claudes_entry_unless_it_has_its_own(shop):
    read = COPILOT | READ | {"tool_input": {"path": "src/app.py"}}
    assert SCOPED in reply(shop, "claude", read)["additionalContext"]
    shop.run("setup", "copilot", "--apply")
    read |= {"session_id": "second"}
    assert reply(shop, "claude", read) == {}
    assert SCOPED in reply(shop, "copilot", read)["additionalContext"]


def test_copilot_gets_the_opening_text_again_on_resuming(shop):
    for source in ("new", "resume"):
        assert STANDING in ask(shop, START | {"source": source}, "copilot")


def test_cursor_finds_the_repository_from_its_workspace(shop, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    elsewhere = Repo(tmp_path / "elsewhere")
    cursor = {"cursor_version": "3", "conversation_id": "c", "workspace_roots": [str(shop.root)]}
    failed = {"tool_name": "Shell", "tool_input": {"command": "make"}, "error_message": ERROR}
    for name, fields, lesson in [
        ("sessionStart", {}, STANDING),
        ("postToolUse", READ, SCOPED),
        ("postToolUseFailure", failed, CARD),
    ]:
        payload = cursor | fields | {"hook_event_name": name}
        assert lesson in reply(elsewhere, "cursor", payload)["additional_context"]


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", "git show HEAD:src/app.py"),
        ("Bash", "cat src/*.py"),
        ("Bash", "grep -rn x src"),
        ("PowerShell", "Get-Content src/app.py"),
    ],
)
def test_a_file_that_a_command_reads_indirectly_brings_its_lesson(shop, tool, command):
    assert SCOPED in ask(shop, READ | {"tool_name": tool, "tool_input": {"command": command}})


def test_a_search_of_a_large_folder_brings_only_the_lessons_of_the_whole_folder(shop):
    shop.lesson("folder", "Everything here is typed.", files=["src/*"])
    for number in range(60):
        shop.write(f"src/module_{number}.py")
    text = ask(shop, READ | {"tool_name": "Bash", "tool_input": {"command": "rg x src"}})
    assert "Everything here is typed." in text
    assert SCOPED not in text


def test_what_the_host_did_not_take_is_sent_next_time(shop):
    reading, writing = os.pipe()
    os.close(reading)
    stdin = json.dumps({"session_id": "s"} | READ).encode()
    subprocess.run([HARDWON, "hook", "claude"], cwd=shop.root, input=stdin, stdout=writing)
    os.close(writing)
    assert log_of(shop).calls()[-1].sent == []
    assert SCOPED in ask(shop, READ)


def test_a_subagent_gets_its_lessons_again_after_a_compaction_that_does_not_name_it(shop):
    read = READ | {"agent_id": "child"}
    assert SCOPED in ask(shop, read)
    assert ask(shop, read) == ""
    ask(shop, START | {"source": "compact"})
    assert SCOPED in ask(shop, read)
