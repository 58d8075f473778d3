"""A store with guards that is shared with a teammate who still has release 0.1.

Release 0.1 wrote the fixtures. It edited `approved.md`, whose guards this release had approved,
and approved it again. It approved `pending.md`, a proposal whose guards it could not show.
"""

import shutil

import pytest
import yaml

from support import PROJECT


@pytest.fixture
def store(repo):
    folder = repo.root / ".hardwon/memory"
    shutil.copytree(PROJECT / "tests/fixtures/guards-through-0.1", folder)
    repo.commit()
    repo.write("a.py", "approved(1)\npending(1)\n")
    return folder


def front_matter(file):
    return yaml.safe_load(file.read_text("utf-8").split("---\n")[1])


def test_approved_guards_outlast_a_rewrite_and_unseen_ones_stay_off(repo, store):
    result = repo.json("check", code=1)
    assert [each["record_id"] for each in result["findings"]] == ["approved"]
    assert [each for each in result["warnings"] if "guard" in each] == [
        ".hardwon/memory/pending.md: its guards are off until they are approved; "
        "read them, then run `hardwon approve pending`"
    ]
    assert len(repo.json("recall", "uploads")["hits"]) == 2


def test_approving_guards_leaves_what_the_first_release_reads_as_it_wrote_it(repo, store):
    before = front_matter(store / "pending.md")
    repo.run("approve", "pending")
    after = front_matter(store / "pending.md")
    # Release 0.1 skips a record with a newer `format`, and withholds one with another digest.
    assert after.keys() == before.keys()
    assert after["review"].keys() - before["review"].keys() == {"guards_digest"}
    assert after["review"]["digest"] == before["review"]["digest"]
    assert len(repo.json("check", code=1)["findings"]) == 2
