"""Redaction on every path by which text gets in, and on the stores of earlier releases."""

import json
import shutil

import pytest

from hardwon import InputError, UsageError
from support import PROJECT, Repo, ids

CONFIG = "redact:\n  - 'ACME-[0-9]{6}'\n  - 'badge (?P<secret>[a-z]+)'\n"
TAIL = "482913"
LEAKS = {
    "coloured": f"gh\x1b[1mp_{'a1B2' * 4}\x1b[0m{'c3D4' * 4}{TAIL}",
    "joined": f'"pass\u200dword": "{TAIL}x"',
    "configured": f"AC\xadME-{TAIL}",
}


@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_a_hidden_or_configured_secret_gets_in_by_no_path(repo, home, leak):
    text = f"Payouts retry when {leak} is refused."
    repo.write(".hardwon/config.yml", CONFIG)
    repo.write("AGENTS.md", f"- Never forget: {text}\n")
    repo.write("notes.txt", text)
    repo.write(
        ".codedecay/memory.json",
        json.dumps({"version": 1, "invariants": [{"name": "Payouts", "description": text}]}),
    )
    repo.commit(f"Fix payouts that retry\n\n{text}")
    repo.run("remember", text, "--check", text)
    repo.run("import", "-", "--apply", stdin=json.dumps({"body": f"Imported. {text}"}))
    shown = [repo.run("learn", "AGENTS.md", "--apply").output]
    with repo.open() as memory:
        memory.pins.add("notes.txt")
    for use in (
        lambda memory: memory.notes.add(text),
        lambda memory: memory.tools().call("record_failure", {"task": "Pay", "error": text}),
        lambda memory: memory.session("one").prefix,
        lambda memory: memory.recall("payouts retry", history=True, limit=None).to_json(),
    ):
        with repo.open() as memory:
            shown.append(str(use(memory)))
            assert "[REDACTED]" in shown[-1]
    assert '"history"' in shown[-1].replace("'", '"')
    stored = [*(repo.root / ".hardwon").rglob("*"), *home.rglob("*")]
    stored += (repo.root / ".git/hardwon").rglob("*")
    shown += [path.name + path.read_bytes().decode("latin-1") for path in stored if path.is_file()]
    assert [each[:200] for each in shown if TAIL in each] == []


def test_a_new_pattern_applies_to_commits_that_were_already_indexed(repo, memory):
    repo.write("pay.py", "x")
    repo.commit(f"Fix payouts that retry\n\nThe key ACME-{TAIL} had expired.")
    assert TAIL in memory.recall("payouts retry", history=True).hits[0].record.body
    repo.write(".hardwon/config.yml", CONFIG)
    assert TAIL not in memory.recall("payouts retry", history=True).hits[0].record.body


def test_each_open_repository_has_its_own_patterns(repo, tmp_path):
    repo.write(".hardwon/config.yml", CONFIG)
    with repo.open() as first, Repo.create(tmp_path / "other").open() as second:
        for word in ("red", "blue"):
            assert first.remember(f"Use badge {word}.").body == "Use badge [REDACTED]."
            assert second.remember(f"Use badge {word}.").body == f"Use badge {word}."


def test_a_wide_pattern_leaves_a_records_status_and_times_alone(repo, memory):
    repo.write(".hardwon/config.yml", "redact: ['[a-z]{7,8}', '\\d{4}', '[A-Z]{4}']")
    record = memory.remember("Use key 1234.", tier="project", by="agent", severity="critical")
    record = memory.approve(record.id)
    assert (record.body, record.status) == ("Use key [REDACTED].", "approved")
    assert record.created
    assert not record.edited


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("ACME-(", "not a usable"), ("x*", "empty text"), ("((a{999}){999}){999}", "too many times")],
)
def test_a_bad_pattern_is_refused_with_its_file_and_cause(repo, pattern, cause):
    repo.write(".hardwon/config.yml", f"redact: [fine, '{pattern}']")
    error = repo.run("remember", "Retry payouts.", code=1).stderr
    assert all(part in error for part in (".hardwon/config.yml", "number 2", cause))
    assert not (repo.root / ".hardwon/memory").exists()


def test_a_slow_pattern_ends_the_write_and_stores_nothing(repo, memory):
    repo.write(".hardwon/config.yml", "redact: ['(a|aa)+$']")
    with pytest.raises((InputError, UsageError), match="redact pattern 1 takes too long"):
        memory.remember("a" * 80 + "!")
    assert memory.list() == []


def test_a_scope_that_looks_like_an_address_is_kept(memory):
    files = ["backup@daily.timer", "keys/ops@example.com"]
    record = memory.remember("Call GET /api/users?include=all after a@b.transpose.", files=files)
    assert record.files == tuple(files)
    assert record.body == "Call GET /api/users?include=all after a@b.transpose."


@pytest.fixture
def old_ids(repo):
    """The ids of five approved lessons, which release 0.1 wrote with a made-up password in each."""
    folder = PROJECT / "tests/fixtures/0.1-unredacted"
    shutil.copytree(folder, repo.root / ".hardwon/memory")
    repo.write("db.py", "def connect():\n    return 1\n")
    repo.commit()
    return sorted(path.stem for path in folder.iterdir())


def quarantine_and_restore(repo, id):
    repo.run("quarantine", id)
    repo.run("quarantine", id, "--restore")


def recalled(repo):
    with repo.open() as memory:
        return sorted(ids(memory.recall(files=["db.py"], limit=None)))


def test_the_first_releases_lessons_are_recalled_and_their_files_unchanged(repo, old_ids):
    assert recalled(repo) == old_ids
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("step", ["review", "verify", "edit", "import"])
def test_the_first_releases_lessons_stay_approved_when_they_are_redacted(repo, old_ids, step):
    if step == "review":
        for id in old_ids:
            quarantine_and_restore(repo, id)
    elif step == "edit":
        with repo.open() as memory:
            for id in old_ids:
                memory.edit(id, confidence=0.9)
    elif step == "verify":
        repo.write("db.py", "from pool import connect\n")
        repo.write("pool.py", "def connect():\n    return 1\n")
        repo.commit()
        repo.run("verify", "--update")
    elif step == "import":
        exported = repo.run("export").stdout
        shutil.rmtree(repo.root / ".hardwon/memory")
        repo.run("import", "-", "--apply", stdin=exported)
    assert recalled(repo) == old_ids
    with repo.open() as memory:
        assert all("[REDACTED]" in record.body for record in memory.list())


def test_redaction_does_not_approve_a_lesson_that_was_edited(repo, old_ids, memory):
    path = repo.root / f".hardwon/memory/{old_ids[-1]}.md"
    path.write_text(path.read_text("utf-8") + "And more.\n", "utf-8")
    quarantine_and_restore(repo, old_ids[-1])
    assert memory.get(old_ids[-1]).edited


def test_damage_to_a_revocation_does_not_bring_back_another_tools_record(repo, memory):
    entry = {"name": "Payouts", "description": "Retry payouts."}
    repo.write(".codedecay/memory.json", json.dumps({"version": 1, "invariants": [entry]}))
    path = repo.root / memory.revoke(memory.list()[0].id, reason="wrong").location
    path.write_text("<!-- c -->\n" + path.read_text("utf-8"), "utf-8")
    assert ids(memory.recall("retry payouts")) == []
