"""`check`, the hook and `recall --diff` read the same change, however its files were saved."""

import json
import os
import sys

import pytest

from hardwon import GuardSession
from support import Repo, ids
from support.guards import guarded

BLOCK = {"forbid": r"round_half_down\(", "action": "block"}
CODE = "rate = 1\ntotal = round_half_down(rate)\n"
LATIN_1 = os.fsdecode(b"caf\xe9.py")
any_name = pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
unusual = pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        pytest.param("a.py", CODE.encode("utf-16"), "a.py", id="UTF-16"),
        pytest.param("a.py", f"{CODE}end = '\0'\n", "a.py", id="one NUL"),
        pytest.param(LATIN_1, CODE, "caf\ufffd.py", id="Latin-1 name", marks=any_name),
    ],
)


def found(result):
    return [(each["path"], each["line"]) for each in result["findings"]]


@unusual
def test_check_reads_an_unusual_file(repo, name, content, shown):
    guarded(repo, BLOCK)
    repo.write(name, content)
    assert found(repo.json("check", code=1)) == [(shown, 2)]
    repo.git("add", "--all")
    assert found(repo.json("check", "--staged", code=1)) == [(shown, 2)]
    repo.commit()
    assert f"{shown}:2" in repo.run("check", "--diff", "HEAD~", code=1).stdout


@unusual
def test_the_hook_reads_an_unusual_file(repo, name, content, shown):
    guarded(repo, BLOCK)
    GuardSession(repo.root, "s").begin()
    repo.write(name, content)
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(repo.root)}
    answer = json.loads(repo.spawn("hook", "claude", stdin=json.dumps(event).encode()).stdout)
    assert f"{shown}:2" in answer["reason"]


@unusual
@pytest.mark.parametrize("tracked", [False, True])
def test_recall_reads_an_unusual_file(repo, name, content, shown, tracked):
    repo.lesson("symbol", "Never call round_half_down here.")
    if tracked:
        repo.write(name, "rate = 1\n")
    repo.commit()
    repo.write(name, content)
    assert [hit["record"]["id"] for hit in repo.json("recall", "--diff")["hits"]] == ["symbol"]


@pytest.mark.parametrize("edited_again", [False, True])
def test_a_blob_that_a_partial_clone_lacks_hides_no_other_file(repo, tmp_path, edited_again):
    repo.lesson("symbol", "Never call round_half_down here.")
    repo.lesson("idle", "Leave it alone.", files=["idle.txt"])
    guarded(repo, BLOCK, {"a.py": "a = 1\n", "b.py": "rate = 1\n", "idle.txt": "idle\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("a.py", "a = 2\n")
    repo.commit()
    repo.git("clone", "--quiet", "--filter=blob:none", repo.root.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.write("b.py", CODE)
    if edited_again:
        clone.write("a.py", "a = 3\n")
        os.utime(clone.root / "idle.txt", (1, 1))
    result = clone.json("check", "--diff", "origin/main", code=1)
    assert found(result) == [("a.py", None), ("b.py", 2)]
    assert "this partial clone lacks" in result["findings"][0]["message"]
    with clone.open() as memory:
        assert {"symbol", "idle"} & set(ids(memory.recall(diff="origin/main"))) == {"symbol"}


@any_name
def test_prove_reads_a_file_whose_name_is_not_utf_8(repo):
    guarded(repo, BLOCK, {LATIN_1: CODE})
    assert "caf\ufffd.py:2" in repo.run("prove", "rule").stdout
