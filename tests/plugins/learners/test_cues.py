"""A learner proposes a cue where its source names the call that was misused."""

import pytest

from hardwon_plugins.learners.cues import calls_in, calls_warned_of

POSTMORTEM = """\
# Postmortem: Exports failed (2026-03-14)

## Summary

The nightly export failed for two hours.

## Root cause

`QuerySet.iterator()` opens a server-side cursor, which the pooler drops. The pooler is set up in
`infra/pgbouncer/values.yaml`.

## Resolution

We turned those cursors off in `shop/settings.py`, and ran `restart_workers()`.
"""
ADR = """\
# 4. Times are aware

## Status

Accepted

## Context

Naive times were compared with aware ones.

## Decision

We will use `aware_now()` instead of `datetime.utcnow()`.
"""


def learned(repo, memory, text):
    repo.write("docs/note.md", text)
    [proposal] = memory.learn(repo.root / "docs/note.md", apply=True, approve=True).proposals
    repo.commit()
    return proposal.record


def test_a_postmortem_speaks_for_a_new_call_anywhere_and_names_no_foreign_file(repo, memory):
    repo.write("shop/settings.py", "CURSORS = False\n")
    record = learned(repo, memory, POSTMORTEM)
    assert record.files == ("shop/settings.py", "*.py")
    repo.write("jobs/mail.py", "restart_workers()\nrows = users.iterator()\n")
    for test in ("tests/mail.py", "a/tests/b.py", "jobs/test_mail.py", "jobs/mail_test.py"):
        repo.write(test, "users.iterator()\n")
    assert [(each.path, each.line) for each in memory.check().reminders] == [("jobs/mail.py", 2)]


def test_a_decision_gets_a_cue_for_what_it_rules_out(repo, memory):
    repo.write("clock.py", "datetime.utcnow()\naware_now()\n")
    assert learned(repo, memory, ADR).guards[0]["cue"] == r"\.utcnow\("


@pytest.mark.parametrize(("files", "folder"), [(0, "src"), (20, "src"), (20, "tests")])
def test_a_call_that_is_nowhere_or_everywhere_is_no_cue(repo, memory, files, folder):
    for number in range(files):
        repo.write(f"{folder if number else 'src'}/m{number}.py", "datetime.utcnow()\n")
    record = learned(repo, memory, ADR)
    assert (record.guards, record.files) == ((), ())


def test_a_fix_gets_a_cue_for_the_call_that_it_took_out(repo, memory):
    repo.write("src/fees.py", "rows = fetch_page(page + 1)\n")
    repo.commit("Start")
    repo.write("src/fees.py", "rows = fetch_after(next_cursor)\n")
    why = "fetch_page() skipped a page, so fees were silently dropped. Use fetch_after()."
    repo.commit(f"Fix dropped fees\n\n{why}")
    [proposal] = memory.learn(git=True).proposals
    assert proposal.record.files == ("src/fees.py", "*.py")
    assert proposal.record.guards[0]["cue"] == r"\bfetch_page\("


def test_a_call_that_a_fix_only_moved_is_no_cue(repo, memory):
    repo.write("src/fees.py", "rows = fetch_page(page)\nlock_the_ledger()\n")
    repo.commit("Start")
    repo.write("src/fees.py", "with ledger_lock():\n    fees = fetch_page(page)\n")
    why = "The lock was taken after fetch_page(), so fees were silently dropped."
    repo.commit(f"Fix dropped fees\n\n{why}")
    [proposal] = memory.learn(git=True).proposals
    assert proposal.record.guards == ()


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("`yaml.load(text)` ran code", [r"\byaml\.load\("]),
        ("some file(s) and a restart (twice)", []),
        ("`get()` and len() were slow", []),
    ],
)
def test_prose_and_everyday_names_are_no_calls(text, calls):
    assert list(calls_in(text)) == calls


def test_a_remedy_is_not_warned_of():
    text = "Replace `os.popen()` with `safe_spawn()`. Never forget `close_pool()`."
    assert list(calls_warned_of(text)) == [r"\.popen\("]
