import json

import pytest

EVENT = {
    "kind": "proof-recipe",
    "title": "Replay a payout",
    "summary": "Shows a double payment.",
    "proofRecipe": "pytest -k replay",
    "sourceEvidenceIds": ["ci:1"],
    "trustClass": "agent-proposal-untrusted",
    "scope": {"files": ["src/*"]},
}


def learning(repo, action, *arguments, **options):
    result = repo.run("memory", "learning", "--action", action, *arguments, **options)
    return result.stderr if result.exit_code and not result.stdout else json.loads(result.stdout)


def propose(repo, *arguments, code=0, **fields):
    stdin = json.dumps(EVENT | fields)
    return learning(repo, "propose", "--input", "-", *arguments, stdin=stdin, code=code)


def test_the_aliases_are_not_in_the_help(repo):
    assert "memory-import" not in repo.run("--help").stdout
    assert "--input" in repo.run("memory-import", "--help").stdout


def test_memory_prints_every_record_as_json(repo):
    repo.lesson("own", "Ours.")
    assert json.loads(repo.run("memory").stdout) == repo.json("list")
    assert "Ours" in repo.run("memory", "--format", "markdown").stdout


@pytest.mark.parametrize(
    ("alias", "status"), [("memory-import", "approved"), ("memory-learn", "proposed")]
)
def test_an_alias_previews_unless_it_is_given_apply(repo, memory, alias, status):
    repo.write("in.json", json.dumps({"ciFailures": [{"title": "Red build"}]}))
    assert "Red build" in repo.run(alias, "--input", "in.json").stdout
    assert memory.list() == []
    repo.run(alias, "--input", "in.json", "--apply")
    assert [record.status for record in memory.list()] == [status]


def test_memory_learn_treats_any_markdown_as_an_incident(repo):
    repo.write("note.md", "# Rate cards\n\nThey are kept for seven years.\n")
    (proposal,) = repo.json("memory-learn", "--input", "note.md")["proposals"]
    assert (proposal["record"]["title"], proposal["source"]) == ("Rate cards", "note.md")
    repo.write("note.md", "\n")
    assert (
        "note.md: the file is empty"
        in repo.run("memory-learn", "--input", "note.md", code=1).stderr
    )


def test_an_event_is_recalled_only_once_both_steps_are_applied(repo, memory):
    record = propose(repo)["proposals"][0]["record"]
    assert (record["confidence"], memory.list()) == (0.25, [])
    propose(repo, "--apply")
    step = ("--event-id", record["id"], "--actor", "ops", "--evidence-id", "ci:2")
    preview = learning(repo, "approve", *step)
    assert (preview["record"]["status"], preview["applied"]) == ("approved", False)
    assert memory.recall(files="src/a.py").hits == ()
    learning(repo, "approve", *step, "--apply")
    assert [check.text for check in memory.recall(files="src/a.py").checks] == ["pytest -k replay"]
    last = memory.get(record["id"]).review.trail[-1]
    assert (last.actor, last.evidence) == ("ops", ("ci:2",))


def test_an_event_cannot_claim_its_own_approval(repo):
    claims = {"trustClass": "human-approved", "reviewStatus": "approved"}
    record = propose(repo, "--apply", **claims)["proposals"][0]["record"]
    assert record["status"] == "proposed"
    assert record["origin"]["trust_class"] != "human-approved"


def test_the_preview_of_an_impossible_step_is_refused_too(repo):
    repo.lesson("no", "Turned down.", status="rejected")
    assert "cannot approve no" in learning(repo, "approve", "--event-id", "no", code=1)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kind": "hunch"}, 'kind "hunch" is unknown'),
        ({"sourceEvidenceIds": [" "]}, "cite at least one"),
        ({"trustClass": None}, "trustClass is missing"),
    ],
)
def test_a_bad_event_is_refused_with_its_cause(repo, fields, cause):
    assert cause in propose(repo, code=1, **fields)


@pytest.mark.parametrize(
    ("arguments", "missing"),
    [
        ((), "--action"),
        (("--action", "propose"), "--input"),
        (("--action", "reject"), "--event-id"),
    ],
)
def test_no_step_is_taken_by_default(repo, arguments, missing):
    assert missing in repo.run("memory", "learning", *arguments, code=2).stderr


def test_memory_setup_is_setup(repo):
    assert repo.json("memory", "setup", "--provider", "mem0") == repo.json("setup", "mem0")
