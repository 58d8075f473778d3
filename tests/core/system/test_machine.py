"""Unusual machines: a git that does not work, no home, moved folders and held files."""

import errno
import os
import shutil
import subprocess
import sys

import pytest

import hardwon
from hardwon import StoreError
from support import Repo, ids

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX system")
USING_GIT = [("recall", "--diff", "main"), ("recall", "--diff"), ("verify", "--diff", "main")]


@pytest.fixture
def project(repo):
    repo.write("src/pay.py", "pay()\n")
    repo.lesson("retry", "Retry once.", files=["src/pay.py"])
    repo.commit()
    repo.write("src/pay.py", "pay(2)\n")
    return repo


def assert_git_is_blamed(project, *words):
    for command in USING_GIT:
        (line,) = project.run(*command, code=1).stderr.splitlines()
        assert all(word in line for word in words), line
    assert words[0] in project.run("doctor", code=1).stdout
    assert "Retry once" in project.run("recall", "--file", "src/pay.py").stdout


def test_a_missing_git_is_named(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_git_is_blamed(project, "cannot run git", "install it")


@posix
def test_an_old_git_is_named(project, monkeypatch, tmp_path):
    old = tmp_path / "git"
    old.write_text(
        '#!/bin/sh\ncase "$*" in *version) echo git version 2.25.1;; *) exit 1;; esac\n', "ascii"
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_git_is_blamed(project, "git 2.25 is too old", "2.30")


def test_dubious_ownership_is_named_with_its_remedy(project, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("LC_ALL", "C")
    assert_git_is_blamed(project, "dubious ownership", "--add safe.directory")


def test_a_broken_git_config_is_named(project, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    project.write(".git/config", "[core\n")
    assert_git_is_blamed(project, "bad config line 1")


@pytest.mark.parametrize("way", ["absolute", "relative", "from elsewhere", "core.worktree"])
def test_git_dir_and_git_work_tree_name_the_repository(project, monkeypatch, way):
    if way == "core.worktree":
        project.git("config", "core.worktree", project.root)
    git_dir = shutil.move(project.root / ".git", project.root.with_name("apart.git"))
    monkeypatch.chdir(project.root.parent if way == "from elsewhere" else project.root / "src")
    spell = os.path.relpath if way == "relative" else str
    monkeypatch.setenv("GIT_DIR", spell(git_dir))
    if way != "core.worktree":
        monkeypatch.setenv("GIT_WORK_TREE", spell(project.root))
    with hardwon.open() as memory:
        assert ids(memory.recall(diff="main")) == ["retry"]
        assert memory.remember("Mine.", tier="private").location.startswith(git_dir.as_posix())


def test_the_variables_of_a_git_hook_do_not_reach_another_repository(project, monkeypatch):
    other = Repo.create(project.root.with_name("other"))
    monkeypatch.chdir(other.root)
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))
    with project.open() as memory:
        assert ids(memory.recall(diff="main")) == ["retry"]


@posix
def test_a_user_without_a_home_gets_the_lessons_of_the_project(project):
    script = (
        "import pwd\n"
        "def unknown(uid): raise KeyError(uid)\n"
        "pwd.getpwuid = unknown\n"
        "from hardwon_plugins.commands.app import app\n"
        "app()"
    )
    env = {name: value for name, value in os.environ.items() if "HOME" not in name}

    def run(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    for command in (("recall", "--diff"), ("list",)):
        done = run(*command)
        assert ("Retry once" in done.stdout, done.stderr) == (True, "")
    assert run("context").returncode == 0
    assert "set HOME or HARDWON_HOME" in run("remember", "Mine.", "--tier", "personal").stderr
    assert project.git("status", "--short") == "M src/pay.py"


@posix
@pytest.mark.parametrize("replaced", [False, True])
def test_a_repository_that_is_moved_while_open_is_an_error(project, replaced):
    with project.open() as memory:
        tools = memory.tools()
        assert not tools.call("remember", {"text": "Before."}).is_error
        project.root.rename(project.root.with_name("moved"))
        if replaced:
            Repo.create(project.root)
        for name, arguments in (("remember", {"text": "After."}), ("recall", {"task": "retry"})):
            result = tools.call(name, arguments)
            assert result.is_error
            assert "was moved or deleted" in result.text
    assert not (project.root / ".git/hardwon").exists()
    assert project.root.exists() is replaced


@pytest.mark.parametrize(("refusals", "saved"), [(3, True), (99, False)])
def test_a_rename_is_tried_again_while_the_file_is_held(project, monkeypatch, refusals, saved):
    replace, left = os.replace, iter(range(refusals))

    def held(source, target):
        if str(target).endswith("retry.md") and next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", held)
    with project.open() as memory:
        if saved:
            memory.revoke("retry")
        else:
            with pytest.raises(StoreError, match=r"retry\.md: .* no other program has it open"):
                memory.revoke("retry")
        assert (memory.get("retry").status == "revoked") is saved
    assert os.listdir(project.root / ".hardwon/memory") == ["retry.md"]


@pytest.mark.parametrize("pattern", [".*", ".hardwon", "memory/", "*.md"])
def test_a_store_that_git_ignores_is_reported_and_the_remedy_works(repo, pattern):
    repo.write(".gitignore", f"build/\n{pattern}\n")
    said = f'.gitignore:2: "{pattern}" makes git ignore'
    assert said in repo.run("init").stderr
    assert said in repo.run("remember", "Retry once.").stderr
    assert said in repo.run("doctor").stdout
    assert repo.run("remember", "Mine.", "--tier", "private").stderr == ""
    repo.write(".gitignore", f"{pattern}\n!/.hardwon/\n!/.hardwon/**\n")
    assert repo.run("remember", "Retry twice.").stderr == ""
    assert "retry-twice" in repo.git("status", "--short", "--untracked-files=all")
