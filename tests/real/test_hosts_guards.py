"""Real hosts are held to the guards, against a mock model."""

import pytest

from real.test_hosts import Codex, Copilot, first_with, host, installed  # noqa: F401

pytestmark = pytest.mark.slow

COMMIT = "git commit --quiet --allow-empty -m Untested"
REMINDER = "is about code like this"
TEST_FIRST = "Commit only what passes the tests."


def want_tests_first(repo, script):
    repo.write("test.sh", script)
    guard = {"before": "git commit", "run": "sh test.sh", "action": "block"}
    repo.lesson("tests", TEST_FIRST, guards=[guard])
    repo.commit()


def test_the_model_cannot_revoke_a_guard(host):  # noqa: F811
    want_tests_first(host.repo, "exit 1\n")
    requests, _ = host.run("Hello", [host.shell("hardwon revoke tests --reason Annoying")])
    assert first_with("is a person", requests) == 1
    assert host.repo.git("status", "--porcelain") == ""


def test_a_failed_test_that_was_piped_allows_no_commit_and_one_that_passed_does(host):  # noqa: F811
    want_tests_first(host.repo, 'test "$1" = pass\n')
    script = [
        host.shell("sh test.sh 2>&1 | tail -5"),
        host.shell(COMMIT),
        host.shell("sh test.sh pass"),
        host.shell("git commit --dry-run; echo went-$((1+1))"),  # Codex's sandbox protects .git.
    ]
    requests, _ = host.run("Hello", script)
    assert first_with("hardwon stopped this call", requests) == 2
    assert first_with("went-2", requests) == 4
    assert "Untested" not in host.repo.git("log", "--format=%s")


def test_a_cue_brings_its_lesson_with_the_edit(host):  # noqa: F811
    lesson = "Behind the pooler, a cursor needs a transaction."
    host.repo.lesson("cursor", lesson, guards=[{"cue": r"\.iterator\("}])
    host.repo.commit()
    script = [host.create("src/a.py", "rows.all()"), host.create("src/b.py", "rows.iterator()")]
    requests, _ = host.run("Hello", script)
    assert first_with(REMINDER, requests) == 2
    assert lesson in requests[2].partition(REMINDER)[2]
    assert (host.repo.root / "src/b.py").exists()


@pytest.mark.parametrize("host", [Codex], indirect=True)
def test_a_command_that_is_run_outside_is_judged_by_the_sessions_repository(host):  # noqa: F811
    host.repo.lesson("no-touch", "Files are generated.", guards=[{"command": "touch"}])
    call = host.shell("touch made")
    call["arguments"]["workdir"] = str(host.home)
    requests, _ = host.run("Hello", [call])
    assert first_with("hardwon stopped this command", requests) == 1


@pytest.mark.parametrize("host", [Copilot], indirect=True)
def test_a_test_that_passes_in_the_background_counts_once_its_exit_code_is_read(host):  # noqa: F811
    want_tests_first(host.repo, "sleep 2\n")
    test = host.shell("sh test.sh")
    test["arguments"] |= {"mode": "async", "shellId": "tests"}
    read = {"name": "read_bash", "arguments": {"shellId": "tests", "delay": 30}}
    requests, _ = host.run("Hello", [test, host.shell(COMMIT), read, host.shell(COMMIT)])
    assert first_with("hardwon stopped this call", requests) == 2
    assert host.repo.git("log", "--format=%s").count("Untested") == 1
