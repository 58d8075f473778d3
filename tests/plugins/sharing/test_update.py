"""`extends` and `hardwon update`, between real git repositories."""

import shutil

import pytest

from support import Repo
from support.sharing import (
    COPIES,
    NO_MOCKS,
    active,
    approved,
    clone,
    extend,
    hook_context,
    recalled,
)


def changes(repo, *flags, code=0):
    (found,) = repo.json("update", *flags, code=code)["sources"]
    kinds = ("added", "changed", "withdrawn", "retired")
    return {kind: [each["id"] for each in found[kind]] for kind in kinds if found[kind]}


def pin(repo, source, rev, **more):
    extend(repo, {"name": "org", "repo": source.root.as_uri(), "rev": rev, **more})


def test_a_guard_reaches_a_fresh_clone_without_the_source_until_it_is_revoked(
    repo, source, tmp_path
):
    approved(source, "no-mocks", "Do not mock the client.", guards=[NO_MOCKS])
    source.commit()
    assert r"+ guard: forbid: unittest\.mock; action: block" in repo.run("update").stdout
    repo.run("update", "--apply")
    repo.commit()
    away = source.root.rename(tmp_path / "away")

    fresh = clone(repo, tmp_path / "fresh")
    fresh.write("test_pay.py", "import unittest.mock\n")
    (finding,) = fresh.json("check", code=1)["findings"]
    assert (finding["record_id"], finding["action"]) == ("org/no-mocks", "block")

    away.rename(source.root)
    source.run("revoke", "no-mocks", "--reason", "Mocks are fine now")
    source.commit()
    output = fresh.run("update", "--apply").stdout
    assert "withdrawn org/no-mocks  Do not mock the client. (revoked at the source)" in output
    assert "- guard: forbid" in output
    fresh.git("commit", "--quiet", "--message", "Update", ".hardwon")
    assert fresh.json("check")["findings"] == []


@pytest.mark.parametrize("base", [(), ("--diff", "main")])
def test_a_change_cannot_delete_the_copied_guard_that_judges_it(repo, source, base):
    approved(source, "no-mocks", "Do not mock the client.", guards=[NO_MOCKS])
    source.commit()
    repo.run("update", "--apply")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "topic")
    shutil.rmtree(repo.root / ".hardwon")
    repo.write("test_pay.py", "import unittest.mock\n")
    assert repo.json("check", *base, code=1)["findings"][0]["record_id"] == "org/no-mocks"


def test_a_preview_names_the_source_first_and_writes_nothing(repo, source):
    done = repo.run("update")
    assert done.stderr == f"Fetching org from {source.root}\n"
    assert "added     org/cents  Store money in integer cents." in done.stdout
    assert not (repo.root / ".hardwon/shared").exists()


def test_copies_are_recalled_and_hooked_with_their_source_and_are_never_stale(repo, source):
    source.write("ledger.py", "def post(): pass\n")
    source.run("remember", "Ledger postings must balance to zero.", "--anchor", "ledger.py::post")
    commit = source.commit()
    repo.run("update", "--apply")
    (hit,) = repo.json("recall", "ledger postings")["hits"]
    assert hit["freshness"] == "fresh"
    assert hit["record"]["origin"]["revision"] == commit
    text = repo.run("recall", "ledger postings").stdout
    assert "[note, from org]" in text
    assert f"{source.root} at {commit[:12]}" in text
    assert "[note, from org] Store money" in hook_context(repo, "Store money in integer cents")
    repo.run("verify")


def test_an_update_with_nothing_new_changes_no_byte(repo, source):
    repo.run("update", "--apply")
    repo.commit()
    written = (repo.root / COPIES).stat().st_mtime_ns
    source.write("README.md", "Another commit, with the same lessons.")
    source.commit()
    assert "Everything is up to date." in repo.run("update", "--apply", "--latest").stdout
    assert (repo.root / COPIES).stat().st_mtime_ns == written
    assert repo.git("status", "--porcelain") == ""
    repo.run("update", "--check")


def test_a_branch_is_followed_and_only_what_changed_is_in_the_diff(repo, source):
    source.lesson("utc", "Times are in UTC.")
    source.lesson("old", "Deploy on Fridays.")
    source.commit()
    pin(repo, source, "main")
    repo.run("update", "--apply")
    repo.commit()
    source.lesson("utc", "Times are in UTC, always.")
    source.lesson("new", "Retry on 503.")
    source.run("forget", "old")
    source.commit()
    expected = {"added": ["org/new"], "changed": ["org/utc"], "withdrawn": ["org/old"]}
    assert changes(repo, "--check", code=1) == changes(repo, "--apply") == expected
    assert len(repo.json("recall", "--diff", "HEAD")["suppressed"]) == 3


def test_tags_mean_any_of_them(repo, source):
    source.lesson("go", "Check every error.", tags=["Go"])
    source.lesson("js", "Pin node.", tags=["js"])
    source.commit()
    pin(repo, source, "main", tags=["python", "go"])
    assert changes(repo) == {"added": ["org/cents", "org/go"]}


def test_only_lessons_that_are_approved_and_committed_at_the_source_are_taken(repo, source):
    source.lesson("waiting", "Not reviewed.", status="proposed")
    source.lesson("past", "Too old.", expires="2001-01-01")
    source.lesson("agent", "A guess.", origin={"trust_class": "agent-proposal-untrusted"})
    source.lesson("successor", "Use Decimal.", supersedes=["cents", "own"])
    approved(source, "edited", "As approved.")
    file = source.root / ".hardwon/memory/edited.md"
    file.write_bytes(file.read_bytes().replace(b"As approved.", b"Sneaked in."))
    source.commit()
    source.lesson("uncommitted", "Only in the working tree.")
    repo.lesson("own", "A source cannot supersede this.")
    assert (
        "edited is left out: it was edited after approval" in repo.run("update", "--apply").stderr
    )
    assert active(repo) == ["org/successor", "own"]


@pytest.mark.parametrize(
    "slip", [(b"client", b"server"), (b"block", b"warn"), (b"status: approved", b"status: [")]
)
def test_a_slip_at_the_source_keeps_the_last_copy_and_its_guard(repo, source, slip):
    approved(source, "no-mocks", "Do not mock the client.", guards=[NO_MOCKS])
    source.commit()
    repo.run("update", "--apply")
    before, file = (repo.root / COPIES).read_bytes(), source.root / ".hardwon/memory/no-mocks.md"
    file.write_bytes(file.read_bytes().replace(*slip))
    source.commit()
    assert "no-mocks stays as it was last copied" in repo.run("update", "--apply").stderr
    assert (repo.root / COPIES).read_bytes() == before


def test_copies_are_redacted_by_this_repository_and_stay_approved(repo, source):
    approved(source, "host", "Deploys go through ACME-12345 only.")
    source.commit()
    extend(repo, source, redact=[r"ACME-\d+"])
    repo.run("update", "--apply")
    assert b"ACME-12345" not in (repo.root / COPIES).read_bytes()
    assert recalled(repo, "deploys") == ["org/host"]


def test_the_same_id_in_two_sources_and_here_gives_three_lessons(repo, source, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.lesson("cents", "Round cents half to even.")
    other.commit()
    repo.lesson("cents", "Show cents with two digits.")
    extend(repo, source, {"name": "Team", "repo": "../other"})
    repo.run("update", "--apply")
    assert active(repo) == ["cents", "org/cents", "team/cents"]
    assert repo.warnings == []


def test_a_circle_of_sources_copies_only_each_ones_own_lessons(repo, source):
    repo.lesson("own", "Invoices are immutable.")
    extend(source, repo)
    for each in (repo, source, repo, source):
        each.run("update", "--apply")
        each.commit()
    assert (active(repo), active(source)) == (["org/cents", "own"], ["cents", "org/own"])


@pytest.mark.parametrize(
    "leave_out",
    [
        ("revoke", "cents", "--reason", "We hold no money"),
        ("remember", "Use Decimal here.", "--supersedes", "org/cents"),
    ],
)
def test_leaving_out_or_overriding_a_copy_outlives_the_next_update(repo, source, leave_out):
    repo.run("update", "--apply")
    repo.run(*leave_out)
    source.lesson("cents", "Store money in integer cents, everywhere.")
    source.commit()
    assert changes(repo, "--apply") == {"changed": ["org/cents"]}
    assert "org/cents" not in active(repo)
    repo.run("update", "--check")


def test_a_source_that_leaves_the_config_is_withdrawn(repo, source):
    repo.run("update", "--apply")
    extend(repo)
    assert changes(repo, "--apply") == {"withdrawn": ["org/cents"]}
    assert not (repo.root / ".hardwon/shared").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_latest_moves_a_tag_within_its_series_and_keeps_the_configs_layout(repo, source, encoding):
    source.git("tag", "v9")
    source.lesson("utc", "Times are in UTC.")
    source.commit()
    source.git("tag", "--annotate", "--message", "Ten", "v10")
    source.lesson("later", "Not released.")
    source.commit()
    source.git("tag", "v11-rc1")
    source.git("tag", "tool-12")
    text = (
        "# Für alle\r\nextends:\r\n  - name: org\r\n    repo: ../source\r\n    rev: 'v9' # v9\r\n"
    )
    config = repo.write(".hardwon/config.yml", text.encode(encoding))
    assert changes(repo, "--apply") == {"added": ["org/cents"]}
    assert changes(repo, "--latest") == {"added": ["org/utc"]}
    assert config.read_bytes() == text.encode(encoding)
    repo.run("update", "--latest", "--apply")
    assert config.read_bytes() == text.replace("'v9'", "'v10'").encode(encoding)
    assert changes(repo, "--check", "--latest") == {}


@pytest.mark.parametrize("length", [8, 40])
def test_a_commit_stays_until_latest_moves_it(repo, source, length):
    pin(repo, source, source.git("rev-parse", "HEAD")[:length])
    source.lesson("utc", "Times are in UTC.")
    newest = source.commit()
    assert changes(repo, "--apply") == {"added": ["org/cents"]}
    assert changes(repo, "--apply", "--latest") == {"added": ["org/utc"]}
    assert newest in (repo.root / ".hardwon/config.yml").read_text("utf-8")


def test_check_reports_a_lesson_revoked_after_the_pin_until_it_is_revoked_here(repo, source):
    source.git("tag", "v1")
    pin(repo, source, "v1")
    repo.run("update", "--apply")
    source.run("revoke", "cents")
    source.commit()
    assert changes(repo, "--check", code=1) == {"retired": ["org/cents"]}
    repo.run("revoke", "org/cents")
    assert changes(repo, "--check") == {}


def test_copies_are_not_published_as_this_repositorys_own(repo, source, mem0):
    extend(repo, source, memoryProviders={"providers": [mem0.entry()]})
    repo.lesson("own", "Invoices are immutable.")
    repo.run("trust", "--yes")
    repo.run("update", "--apply")
    assert repo.json("sync", "mem0")["added"] == ["own"]


def test_doctor_compares_the_copies_with_the_config_without_the_source(repo, source):
    def finding():
        (found,) = (f for f in repo.json("doctor")["findings"] if f["check"] == "extends")
        return found["status"], found["message"]

    assert finding() == ("warning", "org has no copies yet")
    repo.run("update", "--apply")
    commit = source.git("rev-parse", "--short=12", "HEAD")
    source.root.rename(source.root.with_name("away"))
    assert finding() == ("ok", f"org, 1 lesson from commit {commit}")
    pin(repo, source, "v2")
    assert finding() == ("warning", "org has changed in the config")
