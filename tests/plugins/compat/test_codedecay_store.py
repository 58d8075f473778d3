import json
import re

import pytest
from hypothesis import example, given, strategies as st

from hardwon._model.matching import normalize_pattern
from hardwon.plugin import matches
from hardwon_plugins.compat.codedecay.scope import translate
from support import ids

STORE = ".codedecay/memory.json"
TOKEN = "ghp_" + "a1B2" * 9
CENTS = {"name": "Totals are cents", "description": "No floats.", "files": ["src/pay/total.py"]}


def event(id="learn_1", **fields):
    return {
        "id": id,
        "schemaVersion": 1,
        "kind": "confirmed-regression",
        "title": f"Refund sent twice ({id})",
        "summary": "A retry repeated it.",
        "scope": {"files": ["src/pay/*"]},
        "reviewStatus": "approved",
        **fields,
    }


def serve(repo, **sections):
    return repo.write(STORE, json.dumps({"version": 1, **sections}))


def recalled(memory, **options):
    return sorted(ids(memory.recall(files="src/pay/total.py", limit=None, **options)))


def test_each_section_is_served_as_its_type_and_nothing_is_written(repo, memory):
    serve(
        repo,
        flows=[{"name": "Pay", "checks": ["a, b"], "productPaths": ["https://h.test/pay/?x=1#y"]}],
        commands=[{"name": "Lint", "command": "ruff check", "areas": ["source"]}],
        invariants=[CENTS | {"severity": "high"}],
        architecture=[{"title": "One outbox", "note": "A worker sends."}],
        regressions=[{"title": "Lost cart", "description": "On login.", "check": "log in"}],
    )
    repo.commit()
    found = {record.type: record for record in memory.list()}
    assert (found["flow"].checks, found["flow"].routes) == (("a, b",), ("/pay",))
    assert (found["command"].command, found["command"].areas) == ("ruff check", ("source",))
    assert (found["invariant"].severity, found["invariant"].body) == ("high", "No floats.")
    assert found["architecture"].body == "A worker sends."
    assert found["regression"].checks == ("log in",)
    assert {(r.provider, r.tier, r.location) for r in found.values()} == {
        ("codedecay", "project", STORE)
    }
    assert repo.git("status", "--porcelain") == ""


def test_an_id_outlives_a_new_order_and_a_new_wording(repo, memory):
    serve(repo, invariants=[CENTS])
    (before,) = memory.list()
    serve(repo, invariants=[{"name": "Another"}, CENTS | {"description": "Integers only."}])
    assert memory.get(before.id).body == "Integers only."


def test_an_event_keeps_its_scope_evidence_and_trail(repo, memory):
    scope = {"repository": "o/shop", "revision": "4f2", "files": ["src/*"], "symbols": ["refund"]}
    step = {"action": "approve", "actor": "ops", "reason": "Seen.", "evidenceIds": ["ci:2"]}
    details = {"invariant": "One refund", "proofRecipe": "pytest -k refund", "confidence": 0.75}
    serve(
        repo,
        learningEvents=[
            event(scope=scope, auditTrail=[step], sourceEvidenceIds=["ci:1"], **details)
        ],
    )
    result = memory.recall(files="src/a.py")
    (hit,) = result.hits
    record, origin = hit.record, hit.record.origin
    assert (record.type, record.severity, record.tags) == ("regression", "high", ("refund",))
    assert record.body == "A retry repeated it.\n\nInvariant: One refund"
    assert (origin.repository, origin.revision, origin.evidence) == ("o/shop", "4f2", ("ci:1",))
    assert [(s.actor, s.evidence) for s in record.review.trail] == [("ops", ("ci:2",))]
    assert [check.text for check in result.checks] == ["pytest -k refund"]
    assert "memory-learning-influenced" in hit.why


def test_only_an_approved_unexpired_and_unsuperseded_event_is_recalled(repo, memory):
    statuses = ("proposed", "rejected", "superseded", "expired", "revoked")
    others = [event("lapsed", expiresAt="2001-01-01T00:00:00.000Z"), event("old"), event("kept")]
    successors = [
        event("new", supersedes=["old"]),
        event("hopeful", supersedes=["kept"], reviewStatus="proposed"),
    ]
    serve(
        repo, learningEvents=[*(event(s, reviewStatus=s) for s in statuses), *others, *successors]
    )
    assert recalled(memory) == ["kept", "new"]


def test_events_that_share_an_id_are_all_kept_and_superseded_together(repo, memory):
    twins = [event("same", reviewStatus="rejected"), event("same")]
    serve(repo, learningEvents=twins)
    assert recalled(memory) == ["same-2"]
    serve(repo, learningEvents=[*twins, event("new", supersedes=["same"])])
    assert (recalled(memory), repo.warnings) == (["new"], [])


@pytest.mark.parametrize(
    ("remote", "status"),
    [
        ("git@git.example:fork/Shop.git", "approved"),
        ("/srv/mirror.git", "approved"),
        ("https://git.example/acme/blog", "quarantined"),
    ],
)
def test_an_event_about_another_repository_is_quarantined(repo, memory, remote, status):
    repo.git("remote", "add", "origin", remote)
    serve(repo, learningEvents=[event(scope={"repository": "acme/shop"})])
    assert memory.get("learn_1").status == status


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (7, "not a JSON object"),
        (event("x", title=None), "title is missing"),
        (event("x", title=["a"]), "title is not text"),
        (event("x", reviewStatus=None), "reviewStatus is missing"),
        (event("x", reviewStatus="maybe"), '"maybe"'),
        (event("x", expiresAt="soon"), "expiresAt is not a date"),
        (event("x", schemaVersion=2), "upgrade hardwon"),
        (event("x", scope={"files": [["a"]]}), "files is not a list of texts"),
    ],
)
def test_a_bad_entry_is_named_and_hides_no_other(repo, memory, bad, cause):
    serve(repo, learningEvents=[bad, event()])
    result = memory.recall(files="src/pay/total.py")
    assert ids(result) == ["learn_1"]
    (warning,) = result.warnings
    assert warning.startswith(f"{STORE}: learningEvents[0]")
    assert cause in warning


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ('{"version": 1,\n"flows": [', f"{STORE}:2: the JSON is truncated"),
        ("[]", "not a JSON object"),
        ('{"version": 2}', "upgrade hardwon"),
        ("[" * 200_000, "nested too deeply"),
        ("{\n<<<<<<< ours\n=======\n>>>>>>> theirs\n}", "conflict markers"),
        (b"\0\1\2\0\0\3" * 50, "binary"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_broken_store_costs_one_warning(repo, memory, content, cause):
    repo.lesson("own", "Ours.", files=["src/*"])
    repo.write(STORE, content)
    result = memory.recall(files="src/a.py")
    assert ids(result) == ["own"]
    (warning,) = result.warnings
    assert STORE in warning
    assert cause in warning


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_store_as_people_save_it_reads_like_a_clean_one(repo, memory, encoding):
    entry = {"Name": "Größe", "FILES": "src/*", "severity": "High", "areas": None}
    text = json.dumps({"Invariants": [entry, None]}, indent=2, ensure_ascii=False)
    repo.write(STORE, text.replace("\n", "\r\n").encode(encoding))
    (record,) = memory.list()
    assert (record.title, record.files, record.severity) == ("Größe", ("src/*",), "high")
    assert repo.warnings == []


def test_a_secret_in_the_store_reaches_no_output_and_no_index(repo):
    trail = [{"action": "approve", "reason": TOKEN}]
    bad = {"name": f"Use {TOKEN}", "severity": TOKEN, "files": ["src/*"]}
    serve(repo, invariants=[bad], learningEvents=[event(summary=TOKEN, auditTrail=trail)])
    output = repo.run("list", "--format", "json").output
    assert output.count("[REDACTED]") >= 3
    assert TOKEN[4:20].lower() not in output.lower()
    cached = [path for path in (repo.root / ".git" / "hardwon").rglob("*") if path.is_file()]
    assert cached
    assert not any(TOKEN.encode() in path.read_bytes() for path in cached)


def test_a_symlink_out_of_the_repository_is_not_followed(repo, memory, tmp_path):
    outside = serve(repo, invariants=[CENTS]).parent.rename(tmp_path / "outside")
    (repo.root / ".codedecay").symlink_to(outside)
    assert memory.list() == []
    assert "symlink" in repo.warnings[0]


def test_a_branch_cannot_delete_the_lesson_that_warns_about_it(repo, memory):
    serve(repo, learningEvents=[event()])
    repo.commit()
    repo.git("switch", "--quiet", "--create", "change")
    serve(repo)
    repo.write("src/pay/total.py", "total = 1.5\n")
    repo.commit()
    assert ids(memory.recall(diff="main")) == ["learn_1"]


def test_a_review_step_copies_the_record_and_leaves_the_store_alone(repo, memory):
    store = serve(repo, learningEvents=[event(reviewStatus="proposed"), event("wrong")])
    before = store.read_bytes()
    memory.approve("learn_1")
    memory.revoke("wrong")
    assert recalled(memory) == ["learn_1"]
    assert [(r.provider, r.tier) for r in memory.list()] == [("local", "project")] * 2
    assert store.read_bytes() == before


def test_importing_the_store_shadows_it_and_survives_its_deletion(repo, memory):
    twice = [CENTS, {"name": "TOTALS ARE CENTS", "files": ["src/tax/*"], "severity": "high"}]
    store = serve(
        repo, invariants=twice, learningEvents=[event(), event("no", reviewStatus="rejected")]
    )
    served = [(record.id, record.status, record.severity) for record in memory.list()]
    assert len(memory.import_records(store, apply=True).proposals) == 3
    assert {record.provider for record in memory.list()} == {"local"}
    assert memory.import_records(store, apply=True).proposals == ()
    store.unlink()
    assert [(record.id, record.status, record.severity) for record in memory.list()] == served
    assert memory.get("totals").files == ("src/pay/total.py", "src/tax/*")


def test_an_import_does_not_undo_a_step_taken_here(repo, memory):
    trail = [{"action": "propose", "actor": "ci"}]
    events = [event("wrong", auditTrail=trail), event("right", reviewStatus="proposed")]
    store = serve(repo, learningEvents=events)
    memory.revoke("wrong")
    memory.approve("right")
    memory.import_records(store, apply=True)
    assert recalled(memory) == ["right"]


def test_an_imported_approval_holds_only_for_the_text_that_was_approved(repo, memory):
    memory.import_records(serve(repo, learningEvents=[event()]), apply=True)
    assert recalled(memory) == ["learn_1"]
    memory.edit("learn_1", body="Something else.")
    assert recalled(memory) == []


def test_an_import_keeps_the_wide_pattern_where_a_file_needs_it(repo, memory):
    repo.write("legacy/src/pay/total.py")
    memory.import_records(serve(repo, invariants=[CENTS]), apply=True)
    (hit,) = memory.recall(files="legacy/src/pay/total.py").hits
    assert hit.record.provider == "local"


def test_importing_a_duplicate_keeps_what_the_served_entry_holds(repo, memory):
    serve(repo, invariants=[CENTS])
    more = {"invariants": [{"name": "Totals are cents", "description": "New.", "files": ["tax"]}]}
    memory.import_records(repo.write("more.json", json.dumps(more)), apply=True)
    (record,) = memory.list()
    assert (record.body, record.files) == ("No floats.", ("src/pay/total.py", "tax"))


def in_codedecay(pattern, path):
    glob = ".*".join(map(re.escape, pattern.split("*")))
    return bool(re.fullmatch(glob, path)) if "*" in pattern else pattern in path


NAMES = st.sampled_from(["a", "b", "ab", "a.py", "[a]", "{a,b}", "a?", "!a"])
PIECES = st.sampled_from(["*", "**", "*.py", "a*", "a", "b", "a.py", "[a]", "{a,b}", "a?", "!a"])


@given(st.lists(PIECES, min_size=1, max_size=3), st.lists(NAMES, min_size=1, max_size=4))
@example([".", "a"], ["a"])
@example([".", "*"], ["a"])
@example(["."], ["a"])
@example(["", "a"], ["a"])
@example(["a", ""], ["b", "a", "b"])
@example(["a", "**", "*.py"], ["a", "a.py"])
@example(["a*"], ["b", "a"])
@example([""], ["a"])
def test_a_translated_pattern_matches_what_it_did(pieces, names):
    pattern, path = "/".join(pieces), "/".join(names)
    found = any(matches(normalize_pattern(each), path) for each in translate(pattern))
    # The one difference: a glob that ends in a folder's name also covers what is in that folder.
    folders = ["/".join(names[:n]) for n in range(1, len(names))] if "*" not in pieces[-1] else []
    assert found == any(in_codedecay(pattern, each) for each in (path, *folders))


@pytest.mark.parametrize("name", [".codedecay/config.yml", "codedecay.config.json"])
def test_providers_are_read_from_codedecays_config_where_there_is_none_of_ours(repo, memory, name):
    serve(repo, invariants=[CENTS])
    providers = ["local", {"provider": "codedecay", "enabled": False}]
    theirs = {"version": 1, "plugins": {"enabled": []}, "memoryProviders": {"providers": providers}}
    repo.write(name, json.dumps(theirs))
    assert memory.list() == []
    repo.write(".hardwon/config.yml", "areas: {}\n")
    assert len(memory.list()) == 1
    assert repo.warnings == []
