"""A branch from before the store existed, and `--from`."""

import pytest

from support import Repo
from support.sharing import NO_MOCKS, active, clone, hook_context, recalled

TOLD = "this branch is older than the store, so it uses the lessons of"


@pytest.fixture
def history(repo):
    """`release` forks from main before main gets two lessons."""
    repo.write("pay/charge.py", "x = 1\n")
    repo.commit()
    repo.git("branch", "release")
    repo.write(".hardwon/config.yml", "areas: {money: [pay/*]}\n")
    repo.lesson("cents", "Store money in integer cents.", files=["pay/*"])
    repo.lesson("no-mocks", "Do not mock the client.", areas=["money"], guards=[NO_MOCKS])
    repo.commit()
    return repo


@pytest.fixture(params=["branch", "detached", "worktree", "clone"])
def old(request, history, tmp_path):
    if request.param == "worktree":
        history.git("worktree", "add", "--quiet", tmp_path / "old", "release")
        return Repo(tmp_path / "old")
    if request.param == "clone":
        return clone(history, tmp_path / "old", "--branch", "release")
    history.git("switch", "--quiet", *["--detach"] * (request.param == "detached"), "release")
    return history


def test_an_old_checkout_gets_the_default_branchs_lessons_and_guards_and_is_told(old):
    result = old.json("recall", "integer cents")
    assert [hit["record"]["id"] for hit in result["hits"]] == ["cents"]
    assert result["warnings"] in ([f"{TOLD} main"], [f"{TOLD} origin/main"])
    context = hook_context(old, "Store money in integer cents")
    assert TOLD in context
    assert "id: cents" in context
    assert old.git("status", "--porcelain") == ""
    old.write("pay/charge.py", "import unittest.mock\n")
    for base in ((), ("--diff", "HEAD")):
        assert old.json("check", *base, code=1)["findings"][0]["record_id"] == "no-mocks"
    assert old.json("recall", "--diff", "HEAD")["suppressed"] == []


def test_an_old_branch_keeps_them_beside_its_own_and_can_revoke_one(history):
    history.git("switch", "--quiet", "release")
    assert "hardwon revoke cents" in history.run("forget", "cents", code=2).stderr
    history.lesson("frozen", "Only fixes go here.")
    history.run("revoke", "cents")
    history.commit()
    assert active(history) == ["frozen", "no-mocks"]


def test_an_old_branch_follows_the_default_one_until_it_merges_it(history, tmp_path):
    old = clone(history, tmp_path / "old", "--branch", "release")
    assert active(old) == ["cents", "no-mocks"]
    history.run("revoke", "cents")
    history.commit()
    old.git("fetch", "--quiet")
    assert active(old) == ["no-mocks"]
    old.git("merge", "--quiet", "origin/main")
    assert old.json("list")["warnings"] == []


def test_doctor_names_the_branch_that_the_lessons_come_from_and_sees_no_fault(history):
    history.git("switch", "--quiet", "release")
    told = [f for f in history.json("doctor")["findings"] if TOLD in f["message"]]
    assert [(each["check"], each["status"]) for each in told] == [("branch", "ok")]


def test_a_branch_that_deleted_the_store_does_not_get_it_back(history):
    history.git("switch", "--quiet", "--create", "topic")
    history.git("rm", "--quiet", "-r", ".hardwon")
    history.commit()
    assert (active(history), history.warnings) == ([], [])


def test_from_takes_lessons_and_guards_from_any_ref(history):
    history.git("tag", "then")
    history.run("revoke", "no-mocks")
    history.lesson("cents", "Store money as Decimal.", files=["pay/*"])
    history.commit()
    history.write("pay/charge.py", "import unittest.mock\n")
    assert history.json("check")["findings"] == []
    assert history.json("check", "--from", "then", code=1)["findings"][0]["record_id"] == "no-mocks"
    result = history.json("recall", "integer", "--from", "then")
    assert ([hit["record"]["id"] for hit in result["hits"]], result["suppressed"]) == (
        ["cents"],
        [],
    )
    assert recalled(history, "integer") == recalled(history, "money", "--from", "release") == []


def test_from_on_an_old_branch_takes_only_that_refs_lessons(history):
    history.git("switch", "--quiet", "release")
    result = history.json("recall", "money", "--from", "release")
    assert (result["hits"], result["warnings"]) == ([], [])
    assert history.json("check", "--from", "main")["warnings"] == []


@pytest.mark.parametrize("command", ["recall", "check"])
@pytest.mark.parametrize("ref", ["nowhere", ""])
def test_a_wrong_ref_is_an_error(history, command, ref):
    assert f'no revision "{ref}"' in history.run(command, "--from", ref, code=1).stderr
