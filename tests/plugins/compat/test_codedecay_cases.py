"""hardwon against the results that CodeDecay itself gave for the same inputs."""

import json

import pytest

from hardwon.plugin import areas_of
from support import SHARED, ids

CASES = sorted(path.parent.name for path in SHARED.glob("compat/codedecay/*/expected.json"))
TYPES = {"flows": "flow", "commands": "command", "invariants": "invariant"}
TYPES |= {"architecture": "architecture", "regressions": "regression"}

# Each of these differences is in docs/from-codedecay.md.
OWN_AREA = {"cmd/server/main.go", "pyproject.toml"}


@pytest.fixture
def cases(shared):
    return shared / "compat" / "codedecay"


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def theirs(entry):
    checks = [entry["check"]] if "check" in entry else entry.get("checks", [])
    lists = (entry["files"], entry["productPaths"], checks)
    return TYPES[entry["section"]], entry["title"], entry.get("command") or "", *map(sorted, lists)


def ours(record):
    lists = (record.files, record.routes, record.checks)
    return record.type, record.title, record.command or "", *map(sorted, lists)


@pytest.mark.parametrize("case", [case for case in CASES if case != "learn-markdown"])
def test_a_case_yields_the_lessons_files_routes_and_checks_that_codedecay_found(
    case, cases, memory
):
    take = memory.import_records if case.startswith("import") else memory.learn
    result = take(cases / case / "input.json")
    records = sorted((proposal.record for proposal in result.proposals), key=ours)
    expected = sorted(read(cases / case / "expected.json"), key=theirs)
    assert not result.failed
    assert [*map(ours, records)] == [*map(theirs, expected)]
    for record, entry in zip(records, expected, strict=True):
        assert record.severity in (entry["severity"], "critical")
        accidents = {"source", "config"} if record.title == "CI failure" else {"source"}
        assert set(entry["areas"]) - accidents <= set(record.areas) <= set(entry["areas"])


def test_the_markdown_case_yields_its_lesson_and_the_file_that_it_names(cases, repo, memory):
    repo.write("src/auth/keys.py")
    records = [p.record for p in memory.learn(cases / "learn-markdown" / "input.md").proposals]
    titles = {entry["title"] for entry in read(cases / "learn-markdown" / "expected.json")}
    assert titles <= {record.title for record in records}
    assert all(record.files == ("src/auth/keys.py",) for record in records)
    assert all("auth" in record.areas for record in records)


def test_recall_from_a_served_store_agrees_with_codedecays_matchers(cases, repo, memory):
    rows = read(cases / "matchers.json")
    keys = {"pattern": "files", "area": "areas", "productPath": "productPaths"}
    notes = [
        {"title": f"n{n}", **{keys[key]: [row[key]] for key in keys.keys() & row.keys()}}
        for n, row in enumerate(rows)
    ]
    repo.write(".codedecay/memory.json", json.dumps({"version": 1, "architecture": notes}))
    differing = set()
    for n, row in enumerate(rows):
        asked = {"routes" if "productPath" in row else "files": row["path"]}
        titles = {hit.record.title for hit in memory.recall(limit=None, **asked).hits}
        if (f"n{n}" in titles) != row["matches"]:
            differing.add(row["path"])
    assert differing == OWN_AREA


def test_a_path_has_the_area_that_codedecay_gives_it(cases):
    rows = [row for row in read(cases / "matchers.json") if "pathArea" in row]
    differing = {r["path"] for r in rows if (areas_of(r["path"]) or [None]) != [r["pathArea"]]}
    assert differing == OWN_AREA


def test_the_sample_store_is_served_whole_and_only_its_live_events_are_active(cases, repo, memory):
    repo.write(".codedecay/memory.json", (cases / "memory.json").read_bytes())
    events = read(cases / "memory.json")["learningEvents"]
    assert len(memory.list()) == 7 + len(events)
    assert [memory.get(e["id"]).review.status for e in events] == [
        e["reviewStatus"] for e in events
    ]
    active = {record.id for record in memory.list(active=True)}
    assert [n for n, event in enumerate(events) if event["id"] in active] == [0, 4, 9]
    assert events[0]["id"] in ids(memory.recall(files="src/labels/buy.py"))
    assert [(c.kind, set(c.ids)) for c in memory.conflicts()] == [
        ("contradiction", {events[0]["id"], events[1]["id"]}),
        ("overlap", {events[4]["id"], events[8]["id"]}),
    ]
    assert repo.warnings == []


def test_a_proposed_event_gets_the_id_that_codedecay_gave_it(cases, memory):
    (proposal,) = memory.learn(cases / "propose-input.json").proposals
    assert proposal.record.id == read(cases / "memory.json")["learningEvents"][0]["id"]
