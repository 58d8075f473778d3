"""What other people are shown, and what becomes of a secret in a hand-written lesson."""

import json

import pytest

from hardwon import Record
from support import Repo, ids

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


@pytest.fixture
def branch(repo, memory):
    """A branch that only a private guard blocks."""
    repo.lesson("team", "Use cents.", files=["src/*"])
    repo.commit()
    guard = {"forbid": "bob", "action": "block"}
    memory.remember("Bob breaks this.", files="src/a.py", tier="private", guards=guard)
    memory.remember("Acme pays late.", files="src/a.py", tier="personal", severity="critical")
    repo.git("checkout", "--quiet", "-b", "work")
    repo.write("src/a.py", "bob = 1\n")
    repo.commit()
    return repo


@pytest.mark.parametrize("format", ["html", "markdown", "sarif"])
def test_a_shared_recall_is_filled_with_the_teams_lessons_and_counts_the_rest(branch, format):
    recall = ("recall", "--file", "src/a.py", "--format", format)
    shared = branch.run(*recall, "--limit", "1")
    assert "Use cents" in shared.stdout
    assert "Left out: 2 private records" in shared.stdout
    own = branch.run(*recall, "--private").stdout
    assert all(text in own for text in ("Bob breaks", "Acme pays", "Your own copy"))


@pytest.mark.parametrize("command", ["check", "pull-request"])
def test_a_private_guard_still_blocks_but_is_not_on_the_page(branch, command):
    arguments = (command, "--diff", "main", "--format", "markdown")
    page = branch.run(*arguments, code=1).stdout
    assert "bob" not in page.lower()
    assert "A private guard blocks this change." in page
    assert "Bob breaks" in branch.run(*arguments, "--private", code=1).stdout


def test_the_api_renders_for_other_people_too(branch, memory):
    recall = memory.recall(files="src/a.py")
    assert "Bob" not in memory.render(recall, "markdown")
    assert "Bob" in memory.render(recall, "markdown", private=True)
    assert "Bob" in memory.render(recall, "prompt")


def test_a_lesson_approved_with_its_secret_stays_approved_and_its_file_untouched(repo, memory):
    body = f"Deploy with {TOKEN}."
    review = {"status": "approved", "digest": Record(title="Deploy", body=body).digest}
    file = repo.lesson("deploy", body, title="Deploy", review=review)
    before = file.read_bytes()
    assert [hit.record.body for hit in memory.recall("deploy").hits] == ["Deploy with [REDACTED]."]
    found = [each for each in repo.json("doctor")["findings"] if each["check"] == "secrets"]
    assert [each["message"].partition(": ")[0] for each in found] == [".hardwon/memory/deploy.md"]
    assert file.read_bytes() == before
    file.write_bytes(before.replace(b"Deploy with", b"Never deploy with"))
    assert ids(memory.recall("deploy")) == []
    assert "redacted GitHub token" in repo.run("approve", "deploy").stderr
    assert ids(memory.recall("deploy")) == ["deploy"]


def test_a_guard_against_one_secret_still_fires_and_is_not_exported_as_another(repo, tmp_path):
    repo.lesson("leaked", "It is revoked.", guards=[{"forbid": TOKEN, "strings": True}])
    repo.commit()
    repo.write("a.py", f"RED = 1\nkey = '{TOKEN}'\n")
    assert [(f["line"], f["code"]) for f in repo.json("check")["findings"]] == [
        (2, "key = '[REDACTED]'")
    ]
    exported = repo.run("export")
    assert "a guard that holds a secret is left out" in exported.stderr
    Repo.create(tmp_path / "other").run("import", "-", "--apply", stdin=exported.stdout)
    assert json.loads(exported.stdout)["guards"] == []


@pytest.mark.parametrize("key", ["guard", "Guard", "guards"])
@pytest.mark.parametrize("value", ["the night shift", ["the night shift", "the day shift"]])
def test_what_cannot_be_read_as_a_guard_is_kept_as_it_was(repo, memory, key, value):
    file = repo.lesson("old", "Page them first.", **{key: value})
    assert json.loads(repo.run("export").stdout)[key] == value
    memory.expire("old")
    assert "night shift" in file.read_text("utf-8")
    assert (memory.get("old").guards, memory.get("old").extra) == ((), {key: value})


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_lesson_that_was_meant_to_be_private_is_not_stored_for_the_team(repo, format):
    refused = repo.run("remember", "Acme pays late.", "--private", "--format", format, code=2)
    assert "--tier private" in refused.stderr
    assert repo.json("list")["records"] == []
