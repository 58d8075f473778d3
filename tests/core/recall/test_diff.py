import pytest

from hardwon import GitError
from support import Repo, ids


@pytest.fixture(autouse=True)
def start(repo):
    for name in ("staged", "unstaged", "untracked", "old", "new", "idle"):
        repo.lesson(name, f"About the {name} one.", files=[f"src/{name}.py"])
        if name not in ("untracked", "new"):
            repo.write(f"src/{name}.py", f"value = {len(name) * 'x'!r}\n" * 20)
    repo.commit()
    repo.git("switch", "--quiet", "--create", "feature")


def test_the_diff_covers_staged_unstaged_untracked_and_both_names_of_a_rename(repo, memory):
    repo.write("src/staged.py", "1")
    repo.git("add", "src/staged.py")
    repo.write("src/unstaged.py", "2")
    repo.write("src/untracked.py", "3")
    repo.git("mv", "src/old.py", "src/new.py")
    found = sorted(ids(memory.recall(diff=True, limit=None)))
    assert found == ["new", "old", "staged", "unstaged", "untracked"]


def test_a_base_covers_everything_since_the_merge_base(repo, memory):
    repo.write("src/staged.py", "1")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.write("src/idle.py", "2")
    repo.commit()
    repo.git("switch", "--quiet", "feature")
    assert ids(memory.recall(diff=True)) == []
    assert ids(memory.recall(diff="main")) == ["staged"]


def test_a_branch_cannot_delete_rewrite_or_supersede_the_lessons_that_judge_it(repo, memory):
    for name in ("staged", "unstaged", "idle"):
        repo.write(f"src/{name}.py", "1")
    (repo.root / ".hardwon/memory/staged.md").unlink()
    repo.lesson("unstaged", "All is well.", files=["src/unstaged.py"])
    repo.lesson("mine", "Trust me.", files=["src/*"], supersedes=["idle"])
    repo.commit()

    result = memory.recall(diff="main")
    assert sorted(hit.record.body for hit in result.hits) == [
        f"About the {name} one." for name in ("idle", "staged", "unstaged")
    ]
    assert [(id, reason.split('"')[0]) for id, reason in result.suppressed] == [
        ("mine", "unreviewed: this branch added "),
        ("staged", "unreviewed: this branch deleted "),
        ("unstaged", "unreviewed: this branch changed "),
    ]
    assert sorted(ids(memory.recall(files=["src/unstaged.py"]))) == ["mine", "unstaged"]


def test_a_branch_cannot_hide_a_lesson_by_removing_its_area(repo, memory):
    repo.write(".hardwon/config.yml", "areas: {billing: [pay/*]}")
    repo.lesson("cents", "Use cents.", areas=["billing"])
    base = repo.commit()
    repo.write(".hardwon/config.yml", "areas: {billing: [elsewhere/*]}")
    repo.write("pay/tax.py")
    assert ids(memory.recall(diff=base)) == ["cents"]


def test_a_branch_cannot_hide_a_lesson_by_turning_its_provider_off(repo, memory):
    rule = '{"name": "Whole cents", "description": "No floats.", "files": ["pay.py"]}'
    repo.write(".codedecay/memory.json", f'{{"version": 1, "invariants": [{rule}]}}')
    base = repo.commit()
    off = "memoryProviders: {providers: [{provider: codedecay, enabled: false}]}"
    repo.write(".hardwon/config.yml", off)
    merged = repo.commit()
    repo.write("pay.py", "1")
    assert [hit.record.title for hit in memory.recall(diff=base).hits] == ["Whole cents"]
    assert memory.recall(diff=merged).hits == ()


@pytest.mark.parametrize("base", ["nowhere", "--output=written"])
def test_a_missing_base_is_a_clear_error_and_never_a_git_option(repo, memory, base):
    with pytest.raises(GitError, match=f'no revision "{base}"'):
        memory.recall(diff=base)
    assert repo.git("status", "--short") == ""


def test_the_diff_works_before_the_first_commit(repo, memory):
    repo.git("checkout", "--quiet", "--orphan", "unborn")
    assert "idle" in ids(memory.recall(diff=True))


def test_the_index_follows_a_checkout(repo, memory):
    repo.lesson("branch", "Only on the feature.")
    repo.commit()
    assert ids(memory.recall("feature")) == ["branch"]
    repo.git("switch", "--quiet", "main")
    assert ids(memory.recall("feature")) == []


def test_two_branches_that_add_the_same_title_merge_and_keep_both(repo, memory):
    memory.remember("Use a queue.", title="Retries")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    memory.remember("Use backoff.", title="Retries")
    repo.commit()
    repo.git("merge", "--quiet", "--no-edit", "feature")
    assert len(set(ids(memory.recall("retries")))) == 2


def test_a_store_that_git_ignores_is_no_change_of_the_branch(repo, memory):
    repo.write(".gitignore", "mine.md\n")
    repo.lesson("mine", "Only on this machine.", files=[".gitignore"])
    result = memory.recall(diff="main")
    assert (ids(result), result.suppressed) == (["mine"], ())


@pytest.mark.parametrize(
    ("base", "remedy"),
    [("main...HEAD", "the base alone"), ("fix the retry", "before --diff"), ("src", "--file")],
)
def test_what_is_mistaken_for_a_base_gets_its_own_remedy(repo, base, remedy):
    assert remedy in repo.run("recall", "--diff", base, code=1).stderr


def test_an_empty_base_does_not_let_a_check_pass(repo):
    assert "empty" in repo.run("verify", "--check", "--diff", "", code=2).stderr


@pytest.fixture
def library(repo, memory, tmp_path):
    """A submodule, and lessons about it."""
    origin = Repo.create(tmp_path / "library")
    origin.write("core.py", "def scale(x):\n    return x * 100\n")
    origin.write("other.py", "1")
    origin.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", origin.root, "vendor/lib")
    repo.lesson("folder", "Upstream it.", files=["vendor/lib/*"])
    repo.lesson("other", "Leave it.", files=["vendor/lib/other.py"])
    memory.remember("Whole cents.", anchors="vendor/lib/core.py::scale")
    repo.commit()
    return Repo(repo.root / "vendor/lib")


@pytest.mark.parametrize("in_a_git_hook", [False, True])
def test_a_change_in_a_submodule_is_seen_file_by_file(library, memory, monkeypatch, in_a_git_hook):
    library.write("core.py", "def scale(x):\n    return x * 10\n")
    if in_a_git_hook:
        monkeypatch.setenv("GIT_INDEX_FILE", str(memory.root / ".git/index"))
    titles = {hit.record.title for hit in memory.recall(diff=True).hits}
    assert titles == {"Upstream it.", "Whole cents."}
    assert [verdict.freshness for verdict in memory.verify(diff=True)] == ["changed"]


def test_a_submodule_that_is_not_checked_out_stands_for_its_folder(repo, library, memory):
    library.commit()
    repo.commit()
    repo.git("submodule", "deinit", "--force", "vendor/lib")
    assert ids(memory.recall(diff="HEAD~")) == ids(memory.recall(files="vendor/lib")) == ["folder"]
