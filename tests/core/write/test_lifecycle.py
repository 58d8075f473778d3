import pytest

from hardwon import LifecycleError, NotFoundError, Record, Review
from hardwon.plugin import Proposal
from support import Repo, ids


@pytest.fixture
def id(memory):
    lesson = Proposal(Record(title="Fail closed", body="No guest admins.", files=("src/*",)))
    return memory.learn(lesson, apply=True).proposals[0].record.id


def rewrite(repo, record):
    path = repo.root / record.location
    path.write_bytes(path.read_bytes().replace(b"No guest", b"Allow guest"))


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([], "proposed"),
        (["reject"], "rejected"),
        (["approve", "supersede"], "superseded"),
        (["approve", "expire"], "expired"),
        (["approve", "revoke"], "revoked"),
        (["approve", "quarantine"], "quarantined"),
    ],
)
def test_an_inactive_record_is_never_recalled_and_explain_says_why(repo, memory, id, steps, reason):
    for step in steps:
        repo.run(step, id, "--actor", "reviewer", "--reason", "because")
    result = memory.recall("guest admins", files=["src/a.py"], explain=True)
    assert (result.hits, result.suppressed) == ((), ((id, reason),))
    trail = memory.get(id).review.trail
    assert [step.action for step in trail] == ["propose", *steps]
    assert all((step.actor, step.reason) == ("reviewer", "because") for step in trail[1:])


def test_time_and_a_successor_retire_a_record(repo, memory):
    repo.lesson("late", "Retry.", expires="2020-01-01")
    repo.lesson("old", "Retry.")
    repo.lesson("new", "Retry.", supersedes=["old"])
    repo.lesson("hopeful", "Other.", supersedes=["new"], status="proposed")
    result = memory.recall("retry", explain=True)
    assert ids(result) == ["new"]
    assert dict(result.suppressed) == {"late": "expired", "old": "superseded by new"}


def test_approval_moves_a_proposal_into_git(repo, memory, id):
    assert (memory.get(id).tier, repo.git("status", "--short")) == ("private", "")
    record = memory.approve(id)
    assert (record.tier, record.origin.trust_class) == ("project", "human-approved")
    assert record.review.trail[-1].actor == "tester"
    assert [each.location for each in memory.list()] == [f".hardwon/memory/{id}.md"]


def test_edit_after_approval_withholds_the_record_until_it_is_approved_again(repo, memory, id):
    rewrite(repo, memory.approve(id))
    result = memory.recall("guest", explain=True)
    assert (result.hits, result.suppressed) == ((), ((id, "edited after approval"),))
    assert f".hardwon/memory/{id}.md" in result.warnings[0]
    memory.approve(id)
    assert ids(memory.recall("guest")) == [id]


def test_saving_an_approved_file_in_another_layout_is_no_edit(repo, memory, id):
    path = repo.root / memory.approve(id).location
    text = path.read_text("utf-8").replace("files:\n  - src/*", "Files: [src/*]") + "\n\n"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert ids(memory.recall("guest")) == [id]


def test_an_edit_counts_once_it_is_on_the_remotes_default_branch(repo, memory, id, tmp_path):
    rewrite(repo, memory.approve(id))
    repo.commit()
    assert ids(memory.recall("guest")) == []
    repo.git("clone", "--quiet", ".", tmp_path / "clone")
    with Repo(tmp_path / "clone").open() as clone:
        assert ids(clone.recall("guest")) == [id]


def test_only_the_text_that_was_read_is_approved(repo, memory, id):
    read = memory.get(id)
    rewrite(repo, read)
    with pytest.raises(LifecycleError, match="changed while"):
        memory.approve(id, digest=read.digest)


@pytest.mark.parametrize(
    "steps", [["revoke"], ["reject", "approve"], ["approve", "approve"], ["approve", "reject"]]
)
def test_an_impossible_step_is_refused_and_changes_nothing(repo, memory, id, steps):
    for step in steps[:-1]:
        repo.run(step, id)
    before = memory.get(id)
    assert f"cannot {steps[-1]}" in repo.run(steps[-1], id, code=1).stderr
    assert memory.get(id) == before


def test_restoring_a_quarantined_proposal_does_not_approve_it(memory, id):
    memory.quarantine(id)
    assert memory.quarantine(id, restore=True)[0].status == "proposed"


def test_a_learner_cannot_approve(memory):
    claim = Record(title="Trust me", review=Review(status="approved"))
    assert memory.learn(Proposal(claim), apply=True).proposals[0].record.status == "proposed"


def test_an_unknown_or_ambiguous_id_is_a_clear_error(repo, memory):
    repo.lesson("retry-a", "One.")
    repo.lesson("retry-b", "Two.")
    with pytest.raises(NotFoundError, match="retry-a, retry-b"):
        memory.get("retry")
    assert 'no record has the id "zzz"' in repo.run("show", "zzz", code=1).stderr


def test_remembering_twice_stores_once_and_an_agent_cannot_revive_a_record(memory):
    first = memory.remember("Use cents.", by="agent")
    memory.revoke(first.id)
    assert memory.remember("Use cents.", by="agent").status == "revoked"
    assert memory.remember("Use euros.").id == memory.remember("Use euros.").id
    assert len(memory.list()) == 2


def test_an_agent_does_not_copy_what_a_person_has_shared(memory):
    shared = memory.remember("Use cents.", files="pay/*")
    assert memory.remember("Use cents.", files="pay/*", by="agent") == shared
    assert memory.conflicts() == []


@pytest.mark.parametrize("approve", [False, True])
def test_a_source_that_retires_a_lesson_ends_its_proposal_or_warns(memory, approve):
    memory.learn(Proposal(Record(title="Use Redis"), key="adr 7"), apply=True, approve=approve)
    retired = Record(title="Use Redis", review=Review(status="superseded"))
    learned = memory.learn(Proposal(retired, key="adr 7"), apply=True)
    assert [record.status for record in memory.list()] == ["approved" if approve else "rejected"]
    assert any("hardwon supersede" in warning for warning in learned.warnings) is approve


def test_list_and_show_give_the_status_that_recall_goes_by(repo):
    repo.lesson("late", "One.", expires="2020-01-01")
    repo.lesson("old", "Two.")
    repo.lesson("new", "Three.", supersedes=["old"])
    assert [r["id"] for r in repo.json("list", "--status", "expired")["records"]] == ["late"]
    old = repo.json("show", "old")["record"]
    assert (old["status"], old["withheld"]) == ("superseded", "superseded by new")
    assert '"status": "superseded"' not in repo.run("export").stdout


def test_the_trail_keeps_a_name_for_an_actor_given_by_address(memory, id):
    assert memory.approve(id, actor="reviewer@example.com").review.trail[-1].actor == "reviewer"


POSTMORTEM = (
    "# Postmortem: Double charge\n\nDate: {}\n\n## Root cause\n\nThe {} retried the charge.\n"
)


def learn_postmortem(repo, memory, date, culprit):
    return memory.learn([repo.write("pm.md", POSTMORTEM.format(date, culprit))], apply=True)


def test_a_corrected_document_updates_its_proposal_and_adds_no_confidence(repo, memory):
    first = learn_postmortem(repo, memory, "2026-01-05", "client").proposals[0].record
    learn_postmortem(repo, memory, "2026-01-05", "gateway")
    (record,) = memory.list()
    assert ("gateway" in record.body, record.confidence) == (True, first.confidence)

    memory.edit(record.id, body="In the reviewer's words.")
    learn_postmortem(repo, memory, "2026-01-05", "proxy")
    assert memory.get(record.id).body == "In the reviewer's words."


def test_a_rejected_lesson_stays_rejected_when_only_its_date_changes(repo, memory):
    memory.reject(learn_postmortem(repo, memory, "2026-01-05", "client").proposals[0].record.id)
    assert learn_postmortem(repo, memory, "2026-01-06", "client").proposals == ()


def test_a_rule_that_left_its_file_is_pointed_out(repo, memory):
    rules = "# Rules\n\n- Always install packages with {}.\n"
    memory.learn(repo.write("AGENTS.md", rules.format("uv")), apply=True, approve=True)
    (warning,) = memory.learn(repo.write("AGENTS.md", rules.format("poetry"))).warnings
    assert 'no longer gives "Always install packages with uv' in warning
