import os
import subprocess
import sys

import click
import pytest

import hardwon
from hardwon_plugins.commands.app import app
from support import HARDWON

NAMES = app.list_commands(click.Context(app))


def test_the_help_is_grouped(repo):
    output = repo.run("--help").stdout
    assert output.index("Every day:") < output.index("recall") < output.index("Set-up:")
    assert "memory-import" not in output


def test_the_options_of_remember_are_under_headings(repo):
    sections = repo.run("remember", "--help").stdout.split("\n\n")
    options = {
        each.partition(":")[0]: each.count("\n  --") for each in sections if "\n  --" in each
    }
    assert {"Where it applies", "Guards and cues", "Options"} < options.keys()
    assert max(options.values()) <= 12


@pytest.mark.parametrize("name", NAMES)
def test_each_commands_help_has_an_example(repo, name):
    assert f"hardwon {name}" in repo.run(name, "--help").stdout.partition("Examples:")[2]


def test_a_misspelt_command_gets_the_nearest_one(repo):
    assert "Try `recall`" in repo.run("recal", code=2).stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rec", "recall"),
        ("recall --di", "--diff"),
        ("list --status pro", "proposed"),
        ("recall --cwd . --ex", "--explain"),
    ],
)
def test_the_shell_completes_commands_flags_and_values(repo, typed, offered):
    asked = {"COMP_WORDS": f"hardwon {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | asked | {"_HARDWON_COMPLETE": "bash_complete"}
    assert f"plain,{offered}\n".encode() in repo.spawn(env=environment).stdout


def test_python_dash_m_runs_the_commands():
    output = subprocess.check_output([sys.executable, "-m", "hardwon", "--version"], text=True)
    assert output == f"hardwon {hardwon.__version__}\n"


def test_init_twice_is_the_same_as_once_and_its_config_is_valid(repo):
    assert repo.json("init")["created"] == [".hardwon/memory/.gitkeep", ".hardwon/config.yml"]
    assert repo.json("init")["created"] == []
    assert repo.json("list") == {"records": [], "warnings": []}


def test_init_does_not_hide_a_codedecay_config(repo):
    repo.write(".codedecay/config.yml", "version: 1")
    assert repo.json("init")["created"] == [".hardwon/memory/.gitkeep"]


def test_warnings_go_to_stderr_and_into_the_json(repo):
    repo.write(".hardwon/memory/bad.md", "---\ntitle: Open\n")
    assert "bad.md" in repo.json("list")["warnings"][0]
    result = repo.run("list")
    assert "bad.md" in result.stderr
    assert "bad.md" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            ["T", "--tag", "x", "y", "--area", "auth", "api"],
            {"tags": ["x", "y"], "areas": ["auth", "api"]},
        ),
        (["--file", "new/*", "b.py", "T"], {"files": ["new/*", "b.py"]}),
        (
            ["--route=/a", "/b", "T", "--check", "one", "two"],
            {"routes": ["/a", "/b"], "checks": ["one", "two"]},
        ),
        (["--tag", "x", "T"], {"tags": ["x"]}),
    ],
)
def test_an_option_takes_several_values(repo, arguments, expected):
    record = repo.json("remember", *arguments)["record"]
    assert {key: record[key] for key in (*expected, "body")} == expected | {"body": "T"}


def test_files_that_a_shell_expanded_are_all_taken_as_files(repo):
    repo.write("src/a.py"), repo.write("src/b.py")
    repo.lesson("b", "Mind it.", files=["src/b.py"])
    (hit,) = repo.json("recall", "--file", "src/a.py", "src/b.py")["hits"]
    assert hit["files"] == ["src/b.py"]
    record = repo.json("remember", "Both.", "--file", "src/a.py", "src/b.py")["record"]
    assert (record["body"], record["files"]) == ("Both.", ["src/a.py", "src/b.py"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["remember", " "],
        ["remember", "x", "--ttl", "soon"],
        ["remember", "x", "--confidence", "7"],
        ["forget"],
        ["learn", "--approve", "x"],
    ],
)
def test_wrong_usage_exits_with_two(repo, arguments):
    assert repo.run(*arguments, code=2).stderr.startswith("error: ")


def test_forget_deletes_the_file(repo):
    path = repo.lesson("old-habit", "Gone soon.")
    repo.run("forget", "old")
    assert not path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_a_progress_bar_and_a_pipe_gets_neither(repo):
    import pty

    repo.write("many.jsonl", "".join(f'{{"title": "Lesson {n}"}}\n' for n in range(250)))
    ours, theirs = pty.openpty()
    command = [HARDWON, "import", "many.jsonl", "--apply"]
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=repo.root, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        seen = b""
        while b"more;" not in seen:
            seen += os.read(ours, 65536)
    os.close(ours)
    assert b"Storing" in seen
    assert b"\x1b[36m" in seen
    piped = repo.spawn("recall", "lesson")
    assert (b"\x1b" in piped.stdout, piped.stderr) == (False, b"")
