"""`check` and `prove` in clones that lack history or content, and on input made to be slow."""

import pytest

from support import Repo
from support.guards import guarded, places

BLOCK = {"forbid": r"eval\(", "action": "block"}
OLD = "".join(f"a{n} = {n}\n" for n in range(30))


@pytest.fixture
def clone(repo, tmp_path):
    """Clone a topic branch that renames a file and breaks the guard in another."""
    guarded(repo, BLOCK, {"old.py": OLD})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.git("mv", "old.py", "new.py")
    repo.write("new.py", OLD + "b = 1\n")
    repo.write("added.py", "eval(x)\n")
    repo.commit()

    def make(*options):
        repo.git("clone", "--quiet", *options, repo.root.as_uri(), tmp_path / "clone")
        return Repo(tmp_path / "clone")

    return make


def test_a_shallow_clone_checks_its_own_change_and_says_what_a_base_needs(clone):
    shallow = clone("--depth=1", "--no-single-branch")
    shallow.run("check", "--strict")
    shallow.write("more.py", "eval(y)\n")
    assert [each["path"] for each in shallow.json("check", code=1)["findings"]] == ["more.py"]
    assert "git fetch --unshallow" in shallow.run("check", "--diff", "origin/main", code=1).stderr
    assert "this clone is shallow" in shallow.run("prove", "rule").stderr


def test_a_partial_clone_fetches_no_code_and_needs_no_deleted_file(clone):
    partial = clone("--filter=blob:none")
    objects = partial.git("count-objects", "-v")
    result = partial.json("check", "--diff", "origin/main", code=1)
    assert [each["path"] for each in result["findings"]] == ["added.py"]
    assert partial.json("prove", "rule")["commits"] == 1
    assert partial.git("count-objects", "-v") == objects


def test_prove_tells_commits_apart_when_some_are_empty(repo):
    guarded(repo, BLOCK)
    repo.commit("empty")
    repo.write("a.py", "eval(a)\n")
    first = repo.commit()
    repo.commit("empty")
    repo.write(":b.py", "eval(b)\n")
    second = repo.commit()
    flagged = repo.json("prove", "rule")["flagged"]
    assert [(each["commit"], each["findings"][0]["path"]) for each in flagged] == [
        (second, ":b.py"),
        (first, "a.py"),
    ]


def test_a_slow_pattern_that_ends_in_a_dollar_has_one_allowance_for_all_files(repo):
    guarded(repo, {"forbid": r"(a|aa)+b$"})
    for number in range(200):
        repo.write(f"{number}.cfg", "a" * 31 + "c b\n")
    assert "timed out" in repo.json("check", "--strict", code=1)["skipped"][0]


@pytest.mark.parametrize(
    "text",
    [
        "eval(" * 50_000,
        "(" * 100_000 + "eval(x)",
        "eval(x)\n" * 20_000,
        "a = [\n" + "eval(x),\n" * 20_000,
    ],
    ids=["long line", "deep", "many lines", "many items"],
)
def test_an_extreme_file_is_judged(repo, text):
    guarded(repo, BLOCK, {"a.py": "b = 1\n"})
    repo.write("a.py", text + "\n")
    assert 1 <= len(places(repo)) <= 100
