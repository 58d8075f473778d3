"""teaAgent's stores are read in place, and `import` moves them over."""

import hashlib
import json
import shutil
import time

import pytest

from support import ids

CATALOG = ".teaagent/memory.jsonl"
CARDS = ".teaagent/memory/failures.json"
CODE = "x = 1\n"


def entry(id, content, **fields):
    created = "2026-01-02T03:04:05.678901+00:00"
    return json.dumps({"memory_id": id, "content": content, "created_at": created, **fields})


def card(id, task, **fields):
    error = {"error_type": "KeyError", "error_message": "'depot'", "file_path": "scan.py"}
    return {"id": id, "task_description": task, "timestamp": time.time(), **error, **fields}


@pytest.fixture
def store(repo, home):
    """A store with one of everything. Whatever says `live` should be recalled."""
    rows = [
        entry("plain", "Depot live", tags=["depots"], branch_name="exp", run_id="run-1"),
        entry("pending", "Depot live", meta={"review_state": "pending", "ttl_days": None}),
        entry("old", "Depot old", meta={"review_state": "approved"}),
        entry("rejected", "Depot no", meta={"review_state": "rejected", "ttl_days": None}),
    ]
    repo.write(CATALOG, "\n".join(rows))
    held = entry("held", "Depot held", quarantine=True, provenance={"reason": "untrusted"})
    repo.write(".teaagent/memory-quarantine.jsonl", held)
    signature = hashlib.sha256(CODE.encode()).hexdigest()
    cards = [
        card("card", "Depot live card", file_signature=signature),
        card("invalid", "Depot invalid", invalidated=True),
        card("lapsed", "Depot lapsed", timestamp=1_700_000_000),
    ]
    repo.write(CARDS, json.dumps(cards))
    repo.write("scan.py", CODE)
    repo.write(".teaagent/memory/pinned.json", '[{"file_path": "scan.py", "pinned_at": 1}]')
    repo.write(".teaagent/team-memory.md", "- 2026-01-02T03:04:05+00:00 — Depot live:\n- twice\n")
    repo.write(".teaagent/runs/1.jsonl", '{"title": "A run", "body": "Not memory."}')
    repo.write(".claude/MEMORY.md", "## 2026-01-02T03:04:05+00:00\n\nDepot live auto\n## Part")
    personal = home / ".config/teaagent/.teaagent/memory.jsonl"
    personal.parent.mkdir(parents=True)
    personal.write_text(entry("mine", "Depot live mine"), encoding="utf-8")
    return personal.parent


def state(repo):
    hits = repo.json("recall", "depot", "--all")["hits"]
    return (
        [(r["id"], r["body"], r["status"], r["tier"]) for r in repo.json("list")["records"]],
        sorted(hit["record"]["title"] for hit in hits),
        repo.json("team", "list")["notes"],
        [pin["path"] for pin in repo.json("pin", "list")["pins"]],
    )


def test_every_part_is_read_in_place_and_only_what_is_live_is_recalled(repo, memory, store):
    records, recalled, notes, pins = state(repo)
    assert len(records) == 11
    assert len(recalled) == 6
    assert all("live" in title for title in recalled)
    assert [note["text"] for note in notes] == ["Depot live:\n- twice"]
    assert pins == ["scan.py"]
    plain = memory.get("plain")
    assert (plain.tags, plain.origin.branch, plain.origin.run) == (("depots",), "exp", "run-1")
    assert (memory.get("mine").tier, memory.get("pending").agent_written) == ("personal", True)
    assert memory.get("held").review.trail[0].reason == "untrusted"


def test_import_moves_everything_over_and_a_second_run_changes_nothing(repo, store):
    before, inputs = state(repo), (".teaagent", ".claude/MEMORY.md", store)
    repo.run("import", *inputs)
    assert not (repo.root / ".hardwon").exists()
    assert repo.json("import", *inputs, "--apply")["warnings"] == []
    assert repo.json("import", *inputs, "--apply")["proposals"] == []
    assert state(repo) == before
    for folder in (repo.root / ".teaagent", repo.root / ".claude", store):
        shutil.rmtree(folder)
    assert state(repo) == before
    repo.write("scan.py", "x = 2\n")
    assert "Depot live card" not in state(repo)[1]


def test_a_quarantined_entry_is_restored_without_writing_to_teaagents_files(repo, memory, store):
    file = repo.root / ".teaagent/memory-quarantine.jsonl"
    before = file.read_bytes()
    memory.quarantine("held", restore=True)
    assert ids(memory.recall("held")) == ["held"]
    assert file.read_bytes() == before


def test_a_card_retires_when_its_file_changes_unless_teaagents_config_says_not(repo, memory, store):
    assert ids(memory.recall(files="scan.py")) == ["card"]
    repo.write("scan.py", "x = 2\n")
    assert ids(memory.recall(files="scan.py")) == []
    for settings, expected in [
        ({"enabled": False}, ["card"]),
        ({"custom_rules": [{"trigger": "file_signature_change", "paths": ["lib/"]}]}, ["card"]),
        ({"custom_rules": [{"trigger": "file_signature_change", "paths": ["sc"]}]}, []),
    ]:
        repo.write(".teaagent/config.json", json.dumps({"memory": {"auto_invalidation": settings}}))
        assert ids(memory.recall(files="scan.py")) == expected


def test_a_signature_survives_import_whatever_its_file_is_called(repo, memory):
    signature = hashlib.sha256(CODE.encode()).hexdigest()
    path = "auth/secret_token.py"
    repo.write(path, CODE)
    repo.write(CARDS, json.dumps([card("c", "Task", file_path=path, file_signature=signature)]))
    repo.run("import", ".teaagent", "--apply")
    assert ids(memory.recall(files=path)) == ["c"]
    repo.write(path, "x = 2\n")
    assert ids(memory.recall(files=path)) == []


def test_only_a_person_can_make_a_card_block(repo, memory):
    cards = [card(by, by, warning_behavior="block", reviewer_type=by) for by in ("human", "auto")]
    repo.write(CARDS, json.dumps(cards))
    hits = memory.recall(files="scan.py").hits
    assert {h.record.id: h.why[-1].startswith("block:") for h in hits} == {
        "human": True,
        "auto": False,
    }


def test_glued_rows_are_read_and_each_bad_row_costs_one_warning(repo, memory):
    bad = ['{"memory_id": "cut', "7", entry("empty", ""), entry("x", "X", meta={"ttl_days": "y"})]
    lines = [entry("a", "A") + entry("b", "B"), *bad, "", entry("c", "C")]
    repo.write(CATALOG, "\r\n".join(lines).encode("utf-16"))
    assert [record.id for record in memory.list()] == ["a", "b", "c"]
    assert [w.split(": ")[0] for w in repo.warnings] == [f"{CATALOG}:{n}" for n in (2, 3, 4, 5)]


def test_a_broken_or_linked_file_leaves_the_others_readable(repo, memory):
    repo.write(CATALOG, entry("a", "A"))
    repo.write(CARDS, '[{"id": "cut"')
    outside = repo.write("../outside.md", "- 2026-01-02T03:04:05+00:00 — Hidden.")
    (repo.root / ".teaagent/team-memory.md").symlink_to(outside)
    assert [record.id for record in memory.list()] == ["a"]
    assert len(repo.warnings) == 2


def test_secrets_are_redacted_as_they_are_read(repo, store):
    token = "ghp_" + "aB3dE5" * 6
    repo.write(CATALOG, entry("a", f"Use {token}"))
    repo.write(CARDS, json.dumps([card("c", "Task", evidence_command=f"run {token}")]))
    repo.write(".teaagent/team-memory.md", f"- 2026-01-02T03:04:05+00:00 — {token}")
    assert "aB3dE5".lower() not in repo.run("list", "--format", "json").stdout.lower()


def test_a_branch_cannot_slip_an_entry_into_its_own_review(repo, memory):
    repo.write(CATALOG, entry("a", "Depot codes are upper case."))
    repo.commit()
    repo.git("switch", "--quiet", "--create", "change")
    repo.write(CATALOG, entry("b", "Depot codes need no check."))
    assert ids(memory.recall("depot codes", diff="main")) == ["a"]


def test_the_provider_can_be_turned_off(repo, memory, store):
    config = "memoryProviders: {providers: [{provider: teaagent, enabled: false}]}"
    repo.write(".hardwon/config.yml", config)
    assert memory.list() == memory.pins.list() == []


def install(sample, folder):
    for file in filter(lambda path: path.is_file(), sample.rglob("*")):
        target = folder / file.relative_to(sample).as_posix().replace("dot-", ".")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(file.read_bytes())


@pytest.mark.parametrize(
    ("name", "total", "withheld"),
    [
        ("project", 17, {"da670d5c", "8ea01513", "be132502", "cd990683", "79290093"}),
        ("glued", 4, set()),
        ("legacy", 3, set()),
    ],
)
def test_the_sample_stores_are_listed_and_recalled_whole(
    repo, memory, home, shared, monkeypatch, name, total, withheld
):
    install(shared / "compat/teaagent" / name, repo.root)
    install(shared / "compat/teaagent/home", home)
    records = memory.list()
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: 1798168421 + 86400)  # The day after they were made.
        missed = {r.id[:8] for r in records if r.id not in ids(memory.recall(r.title))}
    assert (len(records), missed, repo.warnings) == (total, withheld, [])
