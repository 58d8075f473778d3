import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from support import Repo, ids


def index_file(repo):
    return next((repo.root / ".git/hardwon").rglob("index-*.sqlite"))


@pytest.fixture(autouse=True)
def indexed(repo):
    for number in range(40):
        repo.lesson(f"filler-{number}", f"Words about matter {number}. " * 40)
    repo.lesson("retry", "Retry once.")
    repo.run("recall", "retry")


@pytest.mark.parametrize("damage", ["garbage", "truncated", "pages"])
def test_a_corrupt_index_is_named_and_rebuilt(repo, damage):
    path = index_file(repo)
    data = path.read_bytes()
    forms = {
        "garbage": b"x" * 9000,
        "truncated": data[:9000],
        "pages": data[:8192].ljust(len(data), b"x"),
    }
    path.write_bytes(forms[damage])
    with repo.open() as memory:
        result = memory.recall("retry")
        assert ids(result) == ["retry"]
        assert path.name in result.warnings[0]
        assert memory.recall("retry").warnings == ()


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_a_locked_index_still_answers_with_the_latest_files(repo, mode):
    holder = sqlite3.connect(index_file(repo), isolation_level=None)
    holder.execute(f"PRAGMA locking_mode = {mode}")
    holder.execute("BEGIN EXCLUSIVE")
    repo.lesson("again", "Retry twice.")
    with repo.open(timeout=4) as memory:
        assert sorted(ids(memory.recall("retry"))) == ["again", "retry"]
    holder.close()


def test_an_index_that_cannot_be_written_still_answers(repo):
    cache = index_file(repo).parent
    shutil.rmtree(cache)
    cache.write_bytes(b"")
    with repo.open() as memory:
        assert ids(memory.recall("retry")) == ["retry"]


def test_reading_leaves_git_status_clean(repo):
    repo.commit()
    for command in (
        ["recall", "--diff"],
        ["list"],
        ["show", "retry"],
        ["export"],
        ["conflicts"],
        ["verify"],
        ["context"],
    ):
        repo.run(*command)
    assert repo.git("status", "--short", "--ignored") == ""


words = st.lists(st.sampled_from(["retry", "cache", "token", "parseHeader", "用户"]), min_size=1)
fields = st.fixed_dictionaries(
    {},
    optional={
        "id": st.sampled_from("abA"),
        "status": st.sampled_from(["proposed", "revoked"]),
        "files": st.lists(st.sampled_from(["src/*", "src/a.py", "*.py"]), max_size=2),
        "supersedes": st.lists(st.sampled_from("abc"), max_size=1),
        "created": st.sampled_from(["2020-01-01", "2024-05-05", "soon"]),
    },
)


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from("abcd"), st.none() | st.tuples(words, fields)),
        min_size=3,
        max_size=8,
    )
)
def test_the_index_agrees_with_a_fresh_rebuild_after_any_edits(edits):
    def look(memory):
        return memory.recall("retry cache header", files=["src/a.py"], explain=True), memory.list()

    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder))
        with repo.open() as memory:
            for name, content in edits:
                if content:
                    repo.lesson(name, " ".join(content[0]), **content[1])
                else:
                    (repo.root / f".hardwon/memory/{name}.md").unlink(missing_ok=True)
                followed = look(memory)
        shutil.rmtree(repo.root / ".git/hardwon")
        with repo.open() as memory:
            assert look(memory) == followed
