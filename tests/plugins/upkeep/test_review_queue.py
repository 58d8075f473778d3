"""Reviewing a long queue: filters, rejecting a whole source, and undo."""

import pytest


@pytest.fixture(autouse=True)
def proposals(repo):
    for name, type, source, path in [
        ("a", "regression", "commit 0123456789ab", "src/pay/fees.py"),
        ("b", "decision", "docs/adr/1.md", "src/*"),
        ("c", "regression", "commit ba9876543210", "/Makefile"),
        ("d", "regression", "docs/incidents/x.md", "src/payroll.py"),
    ]:
        fields = {"type": type, "origin": {"source": source}, "files": [path]}
        repo.lesson(name, f"Lesson {name}.", status="proposed", **fields)


def queue(repo, *options):
    return "".join(row["record"]["id"] for row in repo.json("review", *options)["queue"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--source git", "ac"),
        ("--source docs/", "bd"),
        ("--source ./docs/adr/1.md,Git", "abc"),
        ("--source docs/ad", ""),
        ("--type Decision", "b"),
        ("--path src/pay", "ab"),
        ("--path Makefile", "c"),
        ("--path src --type regression --source docs", "d"),
    ],
)
def test_filters_narrow_the_queue(repo, options, expected):
    assert queue(repo, *options.split()) == expected


def test_a_filter_that_matches_nothing_names_what_there_is(repo):
    assert "git (2), docs/adr/1.md (1)" in repo.run("review", "--source", "gti").stderr


def test_the_listing_counts_the_files_of_one_folder_together(repo):
    repo.lesson("e", "Lesson e.", status="proposed", origin={"source": "docs/adr/2.md"})
    assert "From git (2), docs/adr (2), docs/incidents/x.md (1)." in repo.run("review").stdout


def test_a_proposal_without_a_scope_comes_after_those_that_are_ready(repo):
    repo.lesson("0", "Somewhere.", status="proposed", confidence=0.9)
    assert queue(repo) == "abcd0"


def test_a_whole_source_is_rejected_and_restored_in_one_step_each(repo):
    assert "add --source" in repo.run("review", "--reject-all", code=2).stderr
    assert "Rejected 2 records" in repo.run("review", "--source", "git", "--reject-all").stdout
    assert queue(repo) == "bd"
    assert "Restored 2 records" in repo.run("review", "--undo").stdout
    assert queue(repo) == "abcd"
    assert "no review step to undo" in repo.run("review", "--undo", code=1).stderr


def test_one_key_rejects_the_rest_of_a_source(repo, memory):
    output = repo.run("review", stdin="x a s").stdout
    assert "[x] reject all 2 from git" in output
    assert [r.status for r in memory.list()] == ["rejected", "approved", "rejected", "proposed"]


def test_undo_goes_back_to_the_record_of_the_last_step(repo, memory):
    repo.run("review", stdin="x s undo a r q")
    assert [r.status for r in memory.list()] == ["approved", "rejected", "proposed", "proposed"]


def test_an_undone_approval_is_private_again_and_leaves_no_shared_file(repo, memory):
    note = memory.remember("Fees repeat.", files="src/*", by="agent", tier="project")
    before = memory.get(note.id)
    repo.run("review", "--source", "agent", stdin="a")
    repo.run("review", "--undo")
    assert memory.get(note.id) == before
    assert not list((repo.root / ".hardwon").rglob("fees-repeat*"))
    assert not list(memory.workspace.approved_copies.glob("*"))


def test_undo_never_overwrites_a_later_change(repo, memory):
    repo.run("review", stdin="a q")
    memory.edit("a", body="Reworded.")
    assert "a has changed since" in repo.run("review", "--undo", code=1).stderr
    assert memory.get("a").body == "Reworded."
