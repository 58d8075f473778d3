"""A lesson that release 0.1 learned is not proposed again, however it is worded now."""

import shutil

import pytest

from support import PROJECT

# Inputs, and the two tiers that release 0.1 wrote from them. Each gives another id today.
LEARNED = PROJECT / "tests/fixtures/learned-by-0.1"


@pytest.fixture
def repo(repo):
    shutil.copytree(LEARNED / "in", repo.root / "in")
    shutil.copytree(LEARNED / "private", repo.root / ".git/hardwon")
    shutil.copytree(LEARNED / "project", repo.root / ".hardwon/memory")
    return repo


@pytest.mark.parametrize("status", ["pending", "approved", "rejected"])
def test_a_lesson_of_the_first_release_is_already_known(repo, memory, status):
    learned = memory.learn(*sorted((repo.root / "in").glob(f"{status}-*")), apply=True)
    assert (learned.proposals, learned.known) == ((), 4)


def test_those_lessons_have_other_ids_in_an_empty_store(repo, memory):
    stored = {record.id.rpartition("-")[2] for record in memory.list()}
    for folder in (".git/hardwon", ".hardwon/memory"):
        for path in (repo.root / folder).glob("*.md"):
            path.unlink()
    fresh = {p.record.id.rpartition("-")[2] for p in memory.learn(repo.root / "in").proposals}
    assert (len(stored), len(fresh), stored & fresh) == (12, 12, set())


def test_a_rule_added_since_is_still_new(repo, memory):
    path = repo.write("in/rejected-rule.mdc", "---\nglobs: '*.c'\n---\n- Always check sizes.\n")
    assert [p.record.title for p in memory.learn(path).proposals] == ["Always check sizes"]
