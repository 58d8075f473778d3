"""What branches and merges do to the files of lessons."""

import json
import shlex
import subprocess

import pytest

from support import Repo, ids

NAME = ".hardwon/memory/twice.md"


def merge(repo, ours, theirs, style="merge"):
    """Take a step on the same proposal on each of two branches, and merge them."""
    repo.git("config", "merge.conflictStyle", style)
    start = repo.commit()
    for actor, (body, action) in {"second": theirs, "first": ours}.items():
        repo.git("switch", "--quiet", "--create", actor, start)
        row = {"id": "twice", "body": body, "files": ["pay.py"], "status": "proposed"}
        repo.run("import", "-", "--apply", "--tier", "project", stdin=json.dumps(row))
        repo.run(action, "twice", "--actor", actor)
        repo.commit()
    with repo.open() as memory:
        assert "twice" in memory.session("agent").tail(files="pay.py")
    done = subprocess.run(["git", "merge", "second"], cwd=repo.root, capture_output=True)
    assert done.returncode == 1


APPROVED = ("Webhooks arrive twice.", "approve")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_one_command_settles_two_approvals_and_keeps_both_trails(repo, memory, style):
    merge(repo, APPROVED, APPROVED, style)
    assert memory.session("agent").tail() == ""
    result = memory.recall(files="pay.py")
    assert ids(result) == ["twice"]
    assert "run `hardwon conflicts --resolve`" in result.warnings[0]
    repo.run("conflicts", "--check", code=1)

    assert repo.json("conflicts", "--resolve", "--check")["resolved"] == ["twice"]
    assert "<<<" not in (repo.root / NAME).read_text("utf-8")
    record = memory.get("twice")
    assert {step.actor for step in record.review.trail} == {"first", "second"}
    assert (record.status, record.withheld) == ("approved", None)


def test_two_clones_that_learn_and_approve_one_lesson_can_be_merged(repo):
    repo.write("AGENTS.md", "# Rules\n\n- Never log card numbers in the payment code.\n")
    repo.commit()
    other = Repo(repo.root.with_name("other"))
    repo.git("clone", "--quiet", repo.root, other.root)
    other.git("switch", "--quiet", "--create", "topic")
    for actor, clone in {"first": repo, "second": other}.items():
        clone.run("learn", "AGENTS.md", "--apply", "--approve", "--actor", actor)
        clone.commit()
    pull = ["git", "pull", "--no-rebase", other.root, "topic"]
    assert subprocess.run(pull, cwd=repo.root, capture_output=True).returncode == 1
    (id,) = repo.json("conflicts", "--resolve")["resolved"]
    with repo.open() as memory:
        approvals = [step for step in memory.get(id).review.trail if step.action == "approve"]
    assert ({step.actor for step in approvals}, repo.warnings) == ({"first", "second"}, [])


@pytest.mark.parametrize("theirs", [(APPROVED[0], "reject"), ("They arrive once.", "approve")])
def test_sides_that_disagree_are_withheld_and_left_to_a_person(repo, memory, theirs):
    merge(repo, APPROVED, theirs)
    before = (repo.root / NAME).read_bytes()
    assert ids(memory.recall(files="pay.py")) == []
    assert f"{NAME}:" in repo.run("conflicts", "--resolve", code=1).stderr
    assert (repo.root / NAME).read_bytes() == before


@pytest.mark.parametrize("check", [("conflicts", "--check"), ("verify", "--check"), ("doctor",)])
@pytest.mark.parametrize(
    ("path", "content"),
    [
        (NAME, "<<<<<<< HEAD\nRetry once.\n=======\nRetry twice.\n>>>>>>> other\n"),
        (NAME, "---\nformat: 99\n---\nFrom the future.\n"),
        (NAME, b"\x00\x01\x02\x00\x00\x03" * 50),
        (".codedecay/memory.json", "{"),
    ],
    ids=["markers", "format", "binary", "another store"],
)
def test_a_check_fails_on_a_record_that_it_cannot_read(repo, check, path, content):
    repo.lesson("odd", "This one is read.", severity="urgent")
    repo.run(*check)
    repo.write(path, content)
    repo.commit()
    assert path in repo.run(*check, code=1).output


@pytest.mark.parametrize(
    "name", ["x_BASE_123.md", "x_LOCAL_9.md", "x_REMOTE_41.md", "x_BACKUP_7.md", "x.md.BASE.12.md"]
)
def test_the_copies_of_a_merge_tool_are_not_lessons(repo, memory, name):
    for each in ("x.md", "data_base_2.md", name):
        repo.write(f".hardwon/memory/{each}", "Retry once.")
    assert ([record.id for record in memory.list()], repo.warnings) == (["data_base_2", "x"], [])


@pytest.mark.parametrize("name", ["Pay.md", "PAY.MD"])
def test_an_import_takes_no_name_that_differs_only_in_case(repo, memory, name):
    repo.write(f".hardwon/memory/{name}", "By hand.")
    for _ in range(2):
        repo.run("import", "-", "--apply", stdin='{"id": "pay", "body": "Imported."}')
    records = memory.list()
    assert len(records) == 2
    assert {record.body for record in records} == {"By hand.", "Imported."}
    assert (len({record.location.lower() for record in records}), repo.warnings) == (2, [])


def private_findings(repo):
    return [each for each in repo.json("doctor")["findings"] if each["check"] == "private"]


def test_a_note_approved_on_a_deleted_branch_can_be_recovered(repo, memory, monkeypatch):
    monkeypatch.chdir(repo.root)
    repo.commit()
    note = memory.remember("Webhooks arrive twice.", tier="private")
    repo.git("switch", "--quiet", "--create", "trial")
    approved = memory.approve(note.id)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert private_findings(repo) == []
    repo.git("branch", "-D", "trial")
    assert memory.list() == []

    (finding,) = private_findings(repo)
    repo.run(*shlex.split(finding["remedy"].split("`")[1])[1:])
    assert memory.list() == [approved]
    memory.forget(note.id)
    assert list(memory.workspace.approved_copies.iterdir()) == []


def test_doctor_says_how_to_keep_private_notes(repo, memory):
    memory.remember("Mine.", tier="private")
    (finding,) = private_findings(repo)
    assert "hardwon export --tier private" in finding["message"]
