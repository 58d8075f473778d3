"""Agents' notes, team notes, and what worktrees, branches and runs share."""

import pytest

import hardwon
from support import Repo, ids


def texts(repo, *arguments):
    return [note["text"] for note in repo.json("team", "list", *arguments)["notes"]]


def test_a_private_record_written_in_one_worktree_is_recalled_in_another(repo, memory):
    repo.commit()
    repo.git("worktree", "add", "--quiet", "../other")
    other = Repo((repo.root / "../other").resolve())
    with other.open() as there:
        note = there.remember("The sandbox resets nightly.", by="agent")
    assert ids(memory.recall("sandbox resets")) == [note.id]
    assert repo.git("status", "--porcelain") == other.git("status", "--porcelain") == ""


def test_two_branches_that_add_lessons_and_team_notes_merge_with_plain_git(repo):
    repo.commit()
    for branch in ("left", "right"):
        repo.git("switch", "--quiet", "--create", branch, "main")
        repo.run("remember", f"Deploy from the {branch}.", "--title", "Deploys")
        repo.run("team", "add", f"From the {branch}.\nThe same last line.")
        repo.commit()
    repo.git("merge", "--no-edit", "left")
    assert texts(repo) == [f"From the {side}.\nThe same last line." for side in ("left", "right")]
    assert len(repo.json("recall", "deploy")["hits"]) == 2


def test_the_log_keeps_author_time_and_order_and_only_grows(repo):
    first = repo.json("team", "add", "Freeze on Fridays.")["note"]
    (file,) = (repo.root / ".hardwon/memory/team").iterdir()
    before = file.read_bytes()
    repo.run("team", "add", "-", "--author", "ops", stdin="Дежурство → ★\n")
    repo.run("team", "add", "Freeze on Fridays.")
    notes = repo.json("team", "list")["notes"]
    assert [(note["author"], note["text"]) for note in notes] == [
        ("tester", "Freeze on Fridays."),
        ("ops", "Дежурство → ★"),
        ("tester", "Freeze on Fridays."),
    ]
    assert notes[0] == first
    assert notes[0]["time"] < notes[1]["time"] < notes[2]["time"]
    assert file.read_bytes() == before


def test_the_log_is_searched_by_words_and_by_recall(repo):
    for text in ("No releases on Fridays.", "Releases need two reviews.", "Lunch is at noon."):
        repo.run("team", "add", text)
    assert texts(repo, "RELEASE", "friday") == ["No releases on Fridays."]
    assert texts(repo, "--limit", 1) == ["Lunch is at noon."]
    assert texts(repo, "--limit", 0) == []
    assert len(repo.json("recall", "release")["hits"]) == 2


def test_a_team_note_holds_no_secret_and_cannot_be_empty(repo, memory):
    assert memory.notes.add("Use ghp_" + "aB3dE5" * 6).body == "Use [REDACTED]"
    with pytest.raises(hardwon.UsageError, match="no text"):
        memory.notes.add(" \n")


def test_an_agents_note_works_at_once_and_is_listed_until_it_leaves_the_private_tier(repo, memory):
    index = memory.workspace.private / "MEMORY.md"
    note = memory.remember("Start the [fake] carrier first.", by="agent")
    other = memory.remember("Another note.", by="agent")
    line = rf"- [Start the \[fake\] carrier first.]({note.id}.md) — note, agent-written"
    assert line in index.read_text(encoding="utf-8").splitlines()
    assert "agent-written" in repo.run("recall", "fake carrier").stdout
    assert len(memory.list()) == 2

    assert memory.promote(note.id).status == "proposed"
    assert memory.approve(note.id).tier == "project"
    assert note.id not in index.read_text(encoding="utf-8")
    assert other.id in index.read_text(encoding="utf-8")
    memory.forget(other.id)
    assert "- [" not in index.read_text(encoding="utf-8")


def test_a_deleted_index_of_notes_is_written_again_whole(memory):
    index = memory.workspace.private / "MEMORY.md"
    first = memory.remember("First.", by="agent")
    index.unlink()
    memory.remember("Second.", by="agent")
    assert first.id in index.read_text(encoding="utf-8")


def test_review_offers_an_agents_notes(repo, memory):
    note = memory.remember("Start the carrier first.", by="agent")
    assert note.id in repo.run("review", "--format", "json").stdout


@pytest.mark.parametrize("label", ["branch", "run"])
def test_an_experiments_records_are_quarantined_restored_and_forgotten(repo, memory, label):
    kept = memory.remember("Cache the rates on disk.")
    tried = [
        memory.remember("Cache the rates in Redis.", **{label: "redis"}).id,
        memory.remember("Cache the rates for a day.", by="agent", **{label: "redis"}).id,
    ]
    repo.run("quarantine", f"--{label}", "redis", "--reason", "It was slower")
    assert ids(memory.recall("cache rates")) == [kept.id]
    assert "Redis" not in memory.session().prefix
    assert memory.get(tried[0]).review.trail[-1].reason == "It was slower"
    repo.run("quarantine", f"--{label}", "redis", "--restore")
    assert sorted(ids(memory.recall("cache rates"))) == sorted([kept.id, *tried])
    repo.run("forget", f"--{label}", "redis")
    assert [record.id for record in memory.list()] == [kept.id]
