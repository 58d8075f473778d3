"""Sparse checkouts and partial clones: lessons are read from git."""

import json
import shutil

import pytest

from hardwon import GitError, UsageError
from hardwon_plugins.hosts import indexing
from support import Repo, ids


@pytest.fixture
def origin(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    repo.write("src/pay.py", "def pay():\n    return 1\n")
    repo.write("src/tax.py", "RATE = 1\n")
    repo.write("web/app.js", "start()\n")
    repo.write(".hardwon/config.yml", "areas: {billing: [src/tax.py]}\n")
    repo.lesson("retry", "Retry once.", files=["src/pay.py"])
    repo.lesson("cents", "Use cents.", areas=["billing"])
    repo.commit()
    repo.git("switch", "--quiet", "--create", "feature")
    repo.write("src/pay.py", "def pay():\n    return 2\n")
    repo.lesson("retry", "Retry for ever.", files=["src/pay.py"])
    repo.commit()
    repo.git("switch", "--quiet", "main")
    return repo


def clone(origin, *options):
    root = origin.root.with_name("clone")
    origin.git("clone", "--quiet", *options, origin.root.as_uri(), root)
    return Repo(root)


def sparse(origin, *options, how=("src",)):
    copy = clone(origin, "--sparse", *options)
    copy.git("sparse-checkout", "set", *how)
    assert not (copy.root / ".hardwon").exists()
    return copy


def bodies(copy, **asked):
    with copy.open() as memory:
        return [hit.record.body for hit in memory.recall(**asked).hits]


def packs(copy):
    return sorted((copy.root / ".git/objects/pack").iterdir())


@pytest.mark.parametrize("partial", [(), ("--filter=blob:none",), ("--filter=tree:0",)])
@pytest.mark.parametrize("how", [("src",), ("--sparse-index", "src"), ("--no-cone", "/src/")])
def test_a_sparse_checkout_reads_lessons_and_config_from_git(origin, partial, how):
    copy = sparse(origin, *partial, "--branch", "feature", how=how)
    assert bodies(copy, files="src/pay.py") == ["Retry for ever."]
    assert bodies(copy, files="src/tax.py") == ["Use cents."]
    assert bodies(copy, diff="origin/main") == ["Retry once."]
    assert (copy.warnings, copy.git("status", "--short")) == ([], "")
    assert not (copy.root / ".hardwon").exists()


def test_a_sparse_checkout_follows_a_switch_of_branch(origin):
    copy = sparse(origin)
    with copy.open() as memory:
        assert memory.get("retry").body == "Retry once."
        copy.git("switch", "--quiet", "feature")
        assert memory.get("retry").body == "Retry for ever."


def test_writing_in_a_sparse_checkout_loses_nothing(origin):
    origin.write(".hardwon/pins.txt", "src/pay.py\n")
    origin.commit()
    copy = sparse(origin)
    assert copy.json("init")["created"] == [".hardwon/memory/.gitkeep"]
    with copy.open() as memory:
        with pytest.raises(UsageError, match=r"cents\.md is outside .* sparse-checkout add"):
            memory.forget("cents")
        memory.revoke("retry")
        assert ids(memory.recall(files="src/pay.py")) == []
        assert "git sparse-checkout add .hardwon" in copy.warnings[0]
        with pytest.raises(UsageError, match="outside the sparse checkout"):
            memory.forget("retry")  # The approved text in git would come back.
    copy.run("pin", "add", "src/tax.py", "--tier", "project")
    assert (copy.root / ".hardwon/pins.txt").read_text() == "src/pay.py\nsrc/tax.py\n"


def test_a_hook_never_fetches_and_a_command_then_does(origin):
    copy = sparse(origin, "--filter=blob:none")
    before = packs(copy)
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Fix src/pay.py", "session_id": "s"}
    stdin = json.dumps(event | {"cwd": str(copy.root)}).encode()
    assert b"Retry once" not in copy.spawn("hook", "claude", stdin=stdin).stdout
    indexing.finish(str(copy.root))
    with copy.open(timeout=60) as memory:
        assert "a hook never fetches" in memory.recall(files="src/pay.py").warnings[0]
    assert packs(copy) == before

    assert bodies(copy, files="src/pay.py") == ["Retry once."]
    with copy.open(timeout=60) as memory:
        assert ids(memory.recall(files="src/pay.py")) == ["retry"]


@pytest.mark.parametrize("filter", ["blob:none", "tree:0", "blob:limit=1"])
def test_a_partial_clone_recalls_the_lessons_of_the_base(origin, filter):
    copy = clone(origin, f"--filter={filter}", "--branch", "feature", "--origin", "upstream")
    copy.write("src/pay.py", "def pay():\n    return 3\n")
    result = copy.json("recall", "--diff", "upstream/main")
    assert [hit["record"]["body"] for hit in result["hits"]] == ["Retry once."]
    assert result["warnings"] == []


def test_a_partial_clone_matches_the_changed_lines_that_it_has(origin):
    origin.lesson("symbol", "Never call round_half_down here.")
    origin.commit()
    origin.git("rebase", "--quiet", "main", "feature")
    copy = clone(origin, "--filter=blob:none")
    copy.write("src/tax.py", "RATE = round_half_down(1)\n")
    assert "Never call round_half_down here." in bodies(copy, diff="origin/main")


@pytest.mark.parametrize("timeout", [None, 60])
def test_a_base_lesson_that_cannot_be_fetched_is_named_and_not_replaced(origin, timeout):
    copy = clone(origin, "--filter=blob:none", "--branch", "feature")
    if timeout is None:
        shutil.move(origin.root, origin.root.with_name("unreachable"))
    copy.write("src/tax.py", "RATE = 2\n")
    with copy.open(timeout=timeout) as memory:
        result = memory.recall(diff="origin/main")
    assert ids(result) == ["cents"]
    assert [warning.partition(": ")[0] for warning in result.warnings] == [
        ".hardwon/memory/retry.md"
    ]


def test_a_clone_without_the_folders_of_the_base_says_so(origin):
    copy = clone(origin, "--filter=tree:0", "--branch", "feature")
    with copy.open(timeout=60) as memory, pytest.raises(GitError, match="lacks the folders"):
        memory.recall(diff="origin/main")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_does_not_change_the_base(origin, flag):
    origin.git("update-index", flag, ".hardwon/memory/retry.md")
    origin.lesson("retry", "Anything goes.", files=["src/pay.py"])
    assert bodies(origin, files="src/pay.py", diff="main") == ["Retry once."]
