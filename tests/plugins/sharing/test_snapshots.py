"""Providers marked `shared`, which reach recall and hooks through a private snapshot."""

import json
import os
import time

import pytest

from support import Repo, setups
from support.sharing import NO_MOCKS, hook_context

PROMPT = "Retry uploads when the gateway answers 503"
LESSON = {"id": "retry", "body": f"{PROMPT}.", "guards": [NO_MOCKS], "supersedes": ["own"]}
HANDBOOK = """\
def scan(self): return {"all": (self.root.parent / "handbook.json").read_text("utf-8")}
def load(self, key, warn): return [Record(**x) for x in json.loads(self.scan()[key])]
"""


@pytest.fixture
def handbook(repo, plugin, tmp_path):
    """A third party's provider that lists one JSON file. Returns its name."""
    name = plugin(HANDBOOK, top="import json")
    (tmp_path / "handbook.json").write_text(json.dumps([LESSON]), encoding="utf-8")
    setups.configure(repo, {"provider": name, "shared": True})
    return name


def external(repo, *flags):
    return [hit["record"]["id"] for hit in repo.json("recall", "uploads", *flags)["external"]]


def test_a_snapshot_is_read_without_its_provider_after_local_lessons_and_with_no_guards(
    repo, handbook, tmp_path
):
    repo.lesson("own", f"{PROMPT}, three times.", files=["up/*"])
    repo.commit()
    assert repo.json("update")["providers"][0]["added"][0]["id"] == f"{handbook}:retry"
    assert external(repo) == []
    assert repo.json("update", "--apply")["warnings"] == []
    (tmp_path / "handbook.json").unlink()
    result = repo.json("recall", "uploads")
    assert [hit["record"]["id"] for hit in result["hits"]] == ["own"]
    (hit,) = result["external"]
    assert (hit["trust"], hit["record"]["tier"], hit["record"]["guards"]) == (
        "untrusted",
        "external",
        [],
    )
    context = hook_context(repo, PROMPT)
    assert context.index("id: own") < context.index(f"[note, external, from {handbook}]")
    assert repo.git("status", "--porcelain", "--ignored") == ""
    repo.write("test_up.py", "import unittest.mock\n")
    assert repo.json("check")["findings"] == []
    assert "is left as it was" in repo.run("update", "--apply", code=1).stderr
    assert external(repo) == [f"{handbook}:retry"]


def test_a_session_gets_a_record_once_and_is_not_told_that_it_was_removed(repo, handbook, memory):
    repo.run("update", "--apply")
    session = memory.session()
    assert "retry" in session.tail(PROMPT)
    repo.lesson("utc", "Times are in UTC.")
    assert "retry" not in session.tail(PROMPT)
    assert memory.session().tail("Rename the billing module") == ""


def test_what_the_provider_drops_is_withdrawn(repo, handbook, tmp_path):
    repo.run("update", "--apply")
    (tmp_path / "handbook.json").write_text("[]", encoding="utf-8")
    assert f"withdrawn {handbook}:retry" in repo.run("update", "--apply").stdout
    assert external(repo) == []


def test_withdrawing_trust_deletes_the_snapshot_and_its_index(repo, handbook):
    repo.run("update", "--apply")
    repo.run("trust", "--revoke")
    files = [path for path in (repo.root / ".git").rglob("*") if path.is_file()]
    assert [path for path in files if b"gateway" in path.read_bytes()] == []
    assert "is not trusted" in repo.run("update", "--apply").stderr
    assert external(repo) == []


def test_marking_a_provider_as_shared_needs_trust_again(repo, handbook):
    setups.configure(repo, {"provider": handbook})
    assert repo.json("update", "--apply")["providers"] == []
    setups.configure(repo, {"provider": handbook, "shared": True}, trust=False)
    assert "is not trusted" in repo.run("update", "--apply").stderr
    assert "shared: true" in repo.run("trust", "--yes").stdout


def test_doctor_gives_the_snapshots_age(repo, handbook):
    assert f"{handbook} is shared, but has no snapshot" in repo.run("doctor").stdout
    repo.run("update", "--apply")
    for path in repo.root.glob(".git/hardwon/.snapshots/*/*"):
        os.utime(path, (then := time.time() - 3.5 * 24 * 3600, then))
    assert f"snapshot: {handbook} is 3 days old" in repo.run("doctor").stdout
    repo.run("update", "--apply")
    assert f"snapshot: {handbook} is 0 minutes old" in repo.run("doctor").stdout


def test_a_record_of_a_snapshot_can_be_muted(repo, handbook):
    repo.run("update", "--apply")
    repo.run("mute", f"{handbook}:re")
    assert external(repo) == []


def test_a_damaged_snapshot_costs_one_warning_until_the_next_update(repo, handbook):
    repo.run("update", "--apply")
    (path,) = repo.root.glob(".git/hardwon/.snapshots/*/*.json")
    path.write_bytes(b'[{"id": ')
    (warning,) = repo.json("recall", "uploads")["warnings"]
    assert "is damaged; run `hardwon update --apply`" in warning
    repo.run("update", "--apply")
    assert external(repo) == [f"{handbook}:retry"]


def test_a_service_shares_what_others_published_and_is_not_shown_twice(repo, service, tmp_path):
    other = Repo.create(tmp_path / "other")
    for each, name in ((other, "theirs"), (repo, "ours")):
        each.lesson(name, f"Retry uploads, as {name}.")
        each.commit(name)
        setups.configure(each, service.entry() | {"shared": True})
        each.run("sync", service.name, "--apply")
    repo.run("update", "--apply")
    assert external(repo) == [f"{service.name}:theirs"]
    assert sorted(external(repo, "--external")) == ["ours", "theirs"]
