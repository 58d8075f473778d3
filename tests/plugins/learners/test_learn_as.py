"""`learn --as KIND`, for inputs whose kind is in doubt."""

import pytest

from hardwon import UsageError

NOTE = "# Queues\n\nOne queue serves all the shops.\n"


def test_an_unknown_format_suggests_naming_the_kind(repo):
    assert "--as KIND" in repo.run("learn", repo.write("a.md", NOTE), code=1).stderr


@pytest.mark.parametrize(("kind", "type"), [("postmortem", "incident"), ("ADR", "decision")])
def test_a_named_kind_quotes_and_links_a_document_without_sections(repo, kind, type):
    (proposal,) = repo.json("learn", repo.write("a.md", NOTE), "--as", kind)["proposals"]
    record = proposal["record"]
    assert record["type"] == type
    assert record["body"] == "One queue serves all the shops.\n\nSee a.md for the full account."
    assert proposal["confidence"] < 0.5


def test_a_lesson_rejected_as_one_kind_can_be_learned_as_another(repo, memory):
    path = repo.write("a.md", NOTE)
    (wrong,) = memory.learn(path, kind="postmortem", apply=True).proposals
    repo.run("reject", wrong.record.id)
    (right,) = memory.learn(path, kind="adr").proposals
    assert right.record.type == "decision"


def test_code_in_a_folder_is_not_read_as_a_document(repo, memory):
    repo.write("notes/a.md", NOTE)
    repo.write("notes/plot.py", "import this\n")
    learned = memory.learn(repo.root / "notes", kind="adr")
    assert [proposal.record.title for proposal in learned.proposals] == ["Queues"]
    assert "plot.py" in learned.warnings[0]


def test_an_unknown_kind_lists_the_known_ones(repo, memory):
    with pytest.raises(UsageError, match=r"postmortem, adr, .*rules"):
        memory.learn(repo.write("a.md", NOTE), kind="essay")


@pytest.mark.parametrize("kind", ["junit", "sarif", "github", "ci-log", "codeowners"])
def test_the_wrong_kind_gives_no_lesson_and_says_so(repo, memory, kind):
    learned = memory.learn(repo.write("a.md", NOTE), kind=kind)
    assert not learned.proposals
    assert learned.warnings[-1].startswith("a.md: does not look like")
