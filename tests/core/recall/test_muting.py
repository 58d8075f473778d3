"""`mute` and `unmute`."""

import pytest

from support import Repo, setups
from support.sharing import NO_MOCKS, clone, hook_context, recalled


@pytest.fixture
def muted(repo):
    repo.lesson("no-mocks", "Never mock the payment client.", guards=[NO_MOCKS])
    repo.commit()
    assert "still apply" in repo.run("mute", "no-m").stdout
    return repo


def test_a_mute_hides_a_lesson_from_one_user_and_leaves_the_tree_clean(muted, tmp_path):
    muted.git("worktree", "add", "--quiet", tmp_path / "second")
    assert recalled(muted, "payment") == recalled(Repo(tmp_path / "second"), "payment") == []
    explained = muted.json("recall", "payment", "--explain")["suppressed"]
    assert explained == [{"id": "no-mocks", "reason": "muted by you"}]
    assert "no-mocks" not in hook_context(muted, "Never mock the payment client")
    with muted.open() as memory:
        assert memory.session().prefix == ""
    assert muted.git("status", "--porcelain", "--ignored") == ""
    assert recalled(clone(muted, tmp_path / "teammate"), "payment") == ["no-mocks"]
    muted.run("unmute", "no-m")
    assert recalled(muted, "payment") == ["no-mocks"]


def test_list_and_doctor_show_what_is_muted(muted):
    assert "[note, muted]" in muted.run("list").stdout.replace(", guarded", "")
    assert [(r["status"], r["muted"]) for r in muted.json("list")["records"]] == [
        ("approved", True)
    ]
    assert "muted: no-mocks" in muted.run("doctor").stdout


def test_a_mute_turns_off_no_guard_and_unpublishes_nothing(muted, mem0):
    muted.write("test_pay.py", "import unittest.mock\n")
    assert muted.json("check", code=1)["findings"][0]["record_id"] == "no-mocks"
    setups.configure(muted, mem0.entry())
    assert muted.json("sync", "mem0")["added"] == ["no-mocks"]


def test_a_lesson_that_is_gone_can_be_unmuted_and_one_that_is_not_muted_cannot(muted):
    muted.lesson("utc", "Times are in UTC.")
    assert "utc is not muted" in muted.run("unmute", "utc", code=1).stderr
    muted.run("forget", "no-mocks")
    assert muted.json("unmute", "no-mocks")["unmuted"] == ["no-mocks"]
