"""`together` and `protect`."""

import pytest

from support.guards import guarded, places

PROJECT = {"pyproject.toml": 'name = "a"\nversion = "1"\n', "uv.lock": "1\n"}
MIGRATION = {"db/1.sql": "create table a;\ncreate table b;\n", "db/logo.png": b"\0" * 50}


def test_together_wants_the_other_file_only_when_a_changed_line_matches(repo):
    guarded(repo, {"together": ["uv.lock"], "when": r"^version\s*="}, PROJECT, files=["*.toml"])
    repo.write("pyproject.toml", 'name = "b"\nversion = "1"\n')
    assert places(repo) == []
    repo.write("pyproject.toml", 'name = "a"\nversion = "2"\n')
    assert places(repo) == [("pyproject.toml", 2)]
    repo.write("uv.lock", "2\n")
    assert places(repo) == []
    repo.git("add", "pyproject.toml")
    assert places(repo, staged=True) == [("pyproject.toml", 2)]


@pytest.mark.parametrize(
    ("after", "fires"),
    [("a = 2\n", True), ("", True), ("a  =  1\n\n", False), ("# One.\na = 1  # Yes.\n", False)],
)
def test_together_passes_over_comments_and_layout(repo, after, fires):
    guarded(repo, {"together": "docs/*"}, {"api/a.py": "a = 1\n"}, files=["api/*"])
    repo.write("api/a.py", after)
    assert bool(places(repo)) == fires


def test_together_is_judged_on_the_whole_branch(repo):
    guarded(repo, {"together": "uv.lock"}, PROJECT, files=["*.toml"])
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("pyproject.toml", "new = 1\n")
    repo.commit()
    assert len(places(repo, diff="main")) == 1
    repo.write("uv.lock", "2\n")
    repo.commit()
    assert places(repo, diff="main") == []


@pytest.mark.parametrize(
    ("change", "verb"),
    [
        (lambda repo: repo.write("db/1.sql", "create table c;\n"), "edited"),
        (lambda repo: repo.write("db/logo.png", b"\0" * 60), "edited"),
        (lambda repo: (repo.root / "db/1.sql").unlink(), "deleted"),
        (lambda repo: repo.git("mv", "db/1.sql", "1.sql"), "renamed"),
    ],
)
def test_protect_covers_editing_deleting_and_renaming(repo, change, verb):
    guarded(repo, {"protect": True}, MIGRATION, files=["db/*"])
    change(repo)
    (finding,) = repo.json("check")["findings"]
    assert verb in finding["message"]


def test_protect_lets_a_branch_add_a_file_and_then_edit_it(repo):
    guarded(repo, {"protect": True}, MIGRATION, files=["db/*"])
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("db/2.sql", "one\n")
    assert places(repo) == []
    repo.commit()
    repo.write("db/2.sql", "two\n")
    assert places(repo, diff="main") == []


@pytest.mark.parametrize(
    ("path", "comment"), [("go.mod", "// indirect"), ("deps.toml", "# pinned"), ("a.py", "# why")]
)
def test_when_passes_over_a_line_whose_comment_alone_changed(repo, path, comment):
    guarded(repo, {"together": "lock", "when": r"v\d"}, {path: f"a\nlib = v1  {comment}\n"})
    repo.write(path, "lib = v1\na\n")
    assert places(repo) == []
    repo.write(path, f"a\nlib = v2  {comment}\n")
    assert places(repo) == [(path, 2)]


def test_when_can_look_for_a_comment(repo):
    guarded(repo, {"together": "lock", "when": "# schema"}, {"a.py": "a = 1  # schema 1\n"})
    repo.write("a.py", "a = 1  # schema 2\n")
    assert places(repo) == [("a.py", 1)]


def test_when_passes_over_a_move_to_another_file_and_says_what_was_removed(repo):
    guarded(repo, {"together": "docs/*", "when": "route"}, {"a.py": "x = 1\nroute(1)\n"})
    repo.write("a.py", "x = 1\n")
    assert "a.py:1: this was removed, so docs/* must change" in repo.run("check").stdout
    repo.write("b.py", "if x:\n    route(1)\n")
    assert places(repo) == []


def test_prove_does_not_blame_a_commit_from_before_the_other_file_existed(repo):
    guarded(repo, {"together": "index.json"}, files=["docs/*"])
    for path in ("docs/early.md", "site/index.json", "docs/late.md"):
        repo.write(path, "text\n")
        repo.commit(f"Add {path}")
    assert [each["subject"] for each in repo.json("prove", "rule")["flagged"]] == [
        "Add docs/late.md"
    ]
