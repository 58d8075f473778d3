"""Guards judge what this work brings, and not what it takes over from others."""

import subprocess
import time

import pytest

from hardwon import Edit, GuardSession
from support import Repo
from support.guards import guarded, places

EVAL = {"forbid": r"eval\(", "action": "block"}
FROZEN = {"protect": True, "action": "block"}
CODE = "".join(f"v{n} = {n}\n" for n in range(12))


def attempt(repo, *arguments):
    """Run a git command that stops at a conflict."""
    assert subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True).returncode


def commit(repo, files, branch=None):
    if branch:
        repo.git("switch", "--quiet", *branch.split())
    for path, text in files.items():
        repo.write(path, text)
    return repo.commit()


def denied(repo, path, text):
    edit = Edit(path, None if text is None else lambda _before: text)
    return GuardSession(repo.root, "s").before_edits([edit]).deny


def begun(repo):
    time.sleep(0.03)  # A session counts what was written just before it as its own.
    GuardSession(repo.root, "s").begin()


def said(repo):
    return GuardSession(repo.root, "s").end_of_turn().text


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_resolving_a_conflict_is_blamed_only_for_what_no_parent_has(repo, command):
    guarded(repo, EVAL, {"a.py": CODE})
    commit(repo, {"a.py": CODE + "eval(ours)\n", "ours.py": "eval(x)\n"}, "-c topic")
    commit(repo, {"a.py": CODE + "eval(theirs)\n", "theirs.py": "eval(x)\n"}, "main")
    repo.git("switch", "--quiet", "topic")
    begun(repo)
    attempt(repo, command, "main")
    both = CODE + "eval(ours)\neval(theirs)\n"
    for text, found in ((both, []), (both + "eval(new)\n", [("a.py", 15)])):
        assert denied(repo, "a.py", text) == bool(found)
        repo.write("a.py", text)
        repo.git("add", "--all")
        assert places(repo, staged=True) == places(repo) == found
        told = said(repo)
        assert ("a.py:15" in told, told.count(".py:")) == (bool(found), len(found))


TIMEOUT = {"require": "timeout=", "when": r"get\(", "within": "statement", "action": "block"}


def call(*arguments):
    return "get(\n    url,\n" + "".join(f"    {each},\n" for each in arguments) + ")\n"


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
@pytest.mark.parametrize(
    ("base", "ours", "theirs", "found"),
    [
        (["timeout=1"], ["timeout=2"], ["timeout=3"], [("a.py", 1)]),
        (["timeout=1", "a=1"], ["timeout=1"], ["a=1"], []),
        (["timeout=1"], ["timeout=2"], [], []),
    ],
)
def test_a_resolution_answers_for_dropping_only_what_both_sides_wrote(
    repo, command, base, ours, theirs, found
):
    guarded(repo, TIMEOUT, {"a.py": call(*base)})
    commit(repo, {"a.py": call(*ours)}, "-c topic")
    commit(repo, {"a.py": call(*theirs)}, "main")
    repo.git("switch", "--quiet", "topic")
    attempt(repo, command, "main")
    assert denied(repo, "a.py", call()) == bool(found)
    repo.write("a.py", call())
    repo.git("add", "--all")
    assert places(repo, staged=True) == found


def test_a_merge_is_not_blamed_for_their_edit_to_a_file_that_the_branch_renamed(repo):
    guarded(repo, EVAL, {"a.py": CODE})
    repo.git("switch", "--quiet", "-c", "topic")
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    commit(repo, {"a.py": CODE + "eval(theirs)\n"}, "main")
    repo.git("switch", "--quiet", "topic")
    repo.git("merge", "--no-commit", "main")
    assert places(repo, staged=True) == places(repo, diff="main") == []


def test_a_merge_may_take_over_an_edit_to_a_protected_file_but_not_make_one(repo):
    guarded(repo, FROZEN, {"db/1.sql": "a\n", "db/2.sql": "a\n"}, files=["db/*"])
    commit(repo, {"a.py": ""}, "-c topic")
    commit(repo, {"db/1.sql": "b\n", "db/3.sql": "c\n"}, "main")
    repo.git("switch", "--quiet", "topic")
    repo.git("merge", "--no-commit", "main")
    assert places(repo, staged=True) == []
    repo.write("db/2.sql", "b\n")
    repo.git("rm", "--force", "db/3.sql")
    assert places(repo) == places(repo, diff="main") == [("db/2.sql", 1), ("db/3.sql", None)]


def test_a_large_file_that_a_merge_only_takes_over_costs_no_warning(repo):
    guarded(repo, EVAL, {"data.csv": CODE}, files=["*.py"])
    commit(repo, {"data.csv": "top\n" + CODE}, "-c topic")
    commit(repo, {"data.csv": CODE + "x,y\n" * 1_100_000}, "main")
    repo.git("switch", "--quiet", "topic")
    repo.git("merge", "--no-commit", "main")
    assert places(repo, staged=True) == []


@pytest.mark.parametrize("text", ["b\n", None])
@pytest.mark.parametrize(
    ("holder", "old"), [("", False), ("other", False), ("release/2", True), ("live", True)]
)
def test_a_protected_file_is_new_until_a_long_lived_branch_has_it(repo, holder, old, text):
    repo.write(".hardwon/config.yml", "longLivedBranches: [live]\n")
    guarded(repo, FROZEN, files=["db/*"])
    added = commit(repo, {"db/2.sql": "a\n", ".hardwon/config.yml": "{}\n"}, "-c topic")
    if holder:
        repo.git("update-ref", f"refs/remotes/origin/{holder}", added)
    assert denied(repo, "db/2.sql", text) == old
    repo.write("db/2.sql", text) if text else repo.git("rm", "db/2.sql")
    repo.git("add", "--all")
    assert bool(places(repo, staged=True)) == old
    repo.commit()
    assert bool(places(repo, diff=added)) == old


def test_every_committed_file_is_old_if_the_default_branch_is_not_known(repo):
    guarded(repo, FROZEN, files=["db/*"])
    repo.git("branch", "--move", "production")
    commit(repo, {"db/2.sql": "a\n"}, "-c topic")
    assert denied(repo, "db/2.sql", "b\n")


def test_a_branch_may_put_a_protected_file_back_as_it_was(repo):
    guarded(repo, FROZEN, {"db/1.sql": "a\n"}, files=["db/*"])
    commit(repo, {"db/1.sql": "b\n"}, "-c topic")
    assert (denied(repo, "db/1.sql", "a\n"), denied(repo, "db/1.sql", "c\n")) == (False, True)


@pytest.mark.parametrize("scope", ["vendor/lib", "vendor/*", "vendor/lib/**"])
def test_moving_a_protected_submodule_is_a_change(repo, scope):
    inner = Repo.create(repo.root / "vendor/lib")
    inner.commit()
    guarded(repo, FROZEN, files=[scope])
    base = repo.git("rev-parse", "HEAD")
    repo.git("switch", "--quiet", "-c", "topic")
    inner.commit()
    repo.git("add", "--all")
    found = places(repo, staged=True)
    assert [path for path, _ in found] == ["vendor/lib"]
    repo.commit()
    assert places(repo, diff=base) == found


@pytest.mark.parametrize("then", ["merge", "amend", "rebase", "pick"])
def test_a_committed_shell_edit_is_said_whatever_follows_it_and_nothing_older_is(repo, then):
    guarded(repo, EVAL)
    commit(repo, {"theirs.py": "eval(x)\n"}, "-c other")
    commit(repo, {"older.py": "eval(x)\n"}, "main")
    begun(repo)
    repo.write("mine.py", "eval(x)\n")
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "-m", "Mine", *["--amend"] * (then == "amend"))
    if then != "amend":
        repo.git(then.replace("pick", "cherry-pick"), "other")
    text = said(repo)
    assert ("mine.py" in text, "theirs.py" in text, "older.py" in text) == (True, False, False)


ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


@pytest.mark.parametrize(
    ("clean", "smudge"),
    [(ROT13, ROT13), ("gzip -n", "gzip -d"), ("sed s/SECRET/X/", "cat"), ("sed s/SECRET/X/", "")],
)
def test_under_a_filter_an_old_line_passes_and_a_new_one_does_not(repo, clean, smudge):
    repo.git("config", "filter.f.clean", clean)
    if smudge:
        repo.git("config", "filter.f.smudge", smudge)
    guarded(repo, EVAL, {".gitattributes": "*.py filter=f\n", "a.py": "eval(SECRET)\n"})
    for line, found in (("b = 1\n", []), ("eval(b)\n", [("a.py", 2)])):
        repo.write("a.py", "eval(SECRET)\n" + line)
        repo.git("add", "--all")
        assert places(repo) == places(repo, staged=True) == found


def test_a_filter_that_only_the_repository_names_is_not_run(repo):
    files = {".gitattributes": "*.py filter=f\n", "a.py": "eval(a)\n"}
    guarded(repo, EVAL, files | {".gitconfig": '[filter "f"]\nsmudge = touch ran\n'})
    repo.write("a.py", "eval(a)\neval(b)")
    assert (places(repo), (repo.root / "ran").exists()) == ([("a.py", 2)], False)


def test_a_filter_that_fails_is_reported(repo):
    guarded(repo, EVAL, {".gitattributes": "*.py filter=f\n", "a.py": "a = 1\n"})
    for key, value in (("clean", "cat"), ("smudge", "false"), ("required", "true")):
        repo.git("config", f"filter.f.{key}", value)
    repo.write("a.py", "eval(a)\n")
    assert "repair its filter" in repo.run("check", "--strict", code=1).output
