import pytest
from hypothesis import given, strategies as st

from hardwon import Record
from hardwon_plugins.upkeep.claims import are_opposites, claims_in
from hardwon_plugins.upkeep.conflicts import conflicts_among
from support import opposites


def kinds(*texts):
    records = [Record(id=f"r{n}", title=text, body=text) for n, text in enumerate(texts)]
    return [conflict.kind for conflict in conflicts_among(records)]


LONG_RULES = [
    ("Treat the cache as a shared store.", "The cache is not a shared store."),
    (
        "Then run pytest with --snapshot=fix to fill in each empty list of exported spans.",
        "Never run pytest with --snapshot=fix.",
    ),
]


@pytest.mark.parametrize(("one", "other"), [*opposites.FITTED, *LONG_RULES])
def test_opposites_are_found_in_either_order(one, other):
    assert kinds(one, other) == kinds(other, one) == ["opposite"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never use npm.", "Use pnpm, not npm."),
        ("Never use npm.", "Always use pnpm."),
        ("Use mocks for HTTP calls.", "Never use mocks for the database."),
        ("Retry if the request timed out.", "Do not retry if the card is declined."),
        ("Never push without asking.", "Ask before you push."),
        ("Take the lock to avoid races.", "Races happen in the worker."),
        ("Pass --no-cache to docker build.", "Pass the tag to docker build."),
        ("Prefer composition over inheritance.", "Avoid inheritance."),
        ("Avoid a double free.", "Fix a double free."),
        ("Use mocks. Never use mocks in e2e.", "Use mocks, but never use mocks in e2e."),
    ],
)
def test_lessons_that_can_both_hold_are_not_opposites(one, other):
    assert kinds(one, other) == []


WORDS = st.sampled_from(["use", "never", "not", "npm", "cache", "logs", "if", "for", ",", ".", ";"])
TEXTS = st.lists(WORDS, max_size=9).map(" ".join)


@given(TEXTS, TEXTS)
def test_conflicts_and_the_check_on_write_agree(one, other):
    records = [Record(id="a", body=one), Record(id="b", body=other, type="invariant")]
    assert bool(conflicts_among(records)) == are_opposites(claims_in(one), claims_in(other))


def test_remember_names_an_opposite_and_the_offered_command_settles_it(repo):
    old = repo.json("remember", "Always use npm.", "--file", "web/*")["record"]["id"]
    [warning] = repo.json("remember", "Never use npm.", "--file", "web/app.js")["warnings"]
    assert f"opposite of {old}" in warning
    repo.run(*warning.split("`")[1].split()[1:])
    assert repo.json("conflicts")["conflicts"] == []


def test_lessons_with_different_guards_are_no_duplicates(repo, memory):
    for step, warnings in (("lint", 0), ("test", 0), ("test", 1)):
        text = f"Run script/{step} before committing Go changes{' now' * warnings}."
        memory.remember(text, guards=[{"before": "git commit", "run": f"script/{step}"}])
        assert len(repo.warnings) == warnings


def test_remember_and_edit_name_a_near_duplicate(repo, memory):
    old = memory.remember("Webhook handlers must be idempotent.")
    memory.remember("Keep the webhook handler idempotent, since events arrive twice.")
    other = memory.remember("Fees are cents.")
    assert [f"nearly the same as {old.id}" in each for each in repo.warnings] == [True]
    memory.edit(other.id, title="Webhook handlers are idempotent", body="")
    assert len(repo.warnings) == 3


def test_a_new_value_is_a_near_duplicate_but_a_numbered_series_is_not(repo, memory):
    for text in ("Step 1 of phase 2.", "Step 2 of phase 1.", "Step 1 of phase 1."):
        memory.remember(text)
    for seconds in (30, 60):
        memory.remember(f"Payment gateway calls time out in {seconds} seconds.")
    assert ["payment-gateway" in each for each in repo.warnings] == [True]


def test_another_scope_a_retired_lesson_and_a_superseded_one_are_not_named(repo, memory):
    memory.remember("Always use npm.", files="api/*")
    memory.revoke(memory.remember("Use npm.", files="web/*").id)
    repo.lesson("lapsed", "We use npm.", files=["web/*"], expires="2001-01-01")
    old = memory.remember("Prefer npm.", files="web/*")
    memory.remember("Never use npm.", files="web/*", supersedes=old.id)
    memory.remember("Do not cache npm packages.", files="web/*")
    assert repo.warnings == []


@pytest.mark.parametrize("others", [0, 40])
def test_the_check_sees_files_that_changed_since_the_last_read(repo, memory, others):
    deleted, edited = repo.lesson("deleted", "Use npm."), repo.lesson("edited", "Prefer npm.")
    memory.list()
    deleted.unlink()
    edited.write_text("Fees are cents.", encoding="utf-8")
    repo.lesson("pulled", "Always use npm.")
    for number in range(others):
        repo.lesson(f"other-{number}", f"Topic{number} matters.")
    memory.remember("Never use npm.")
    assert ["opposite of pulled" in each for each in repo.warnings] == [True]


def test_a_proposal_is_named_with_the_command_that_rejects_it(repo, memory):
    repo.lesson("waiting", "Always use npm.", status="proposed")
    memory.remember("Never use npm.")
    assert "`hardwon reject waiting`" in repo.warnings[0]


def test_opposites_are_listed_but_fail_only_a_strict_check(repo):
    repo.lesson("for", "Always use npm.")
    repo.lesson("against", "Never use npm.", files=["web/*"])
    [conflict] = repo.json("conflicts", "--check")["conflicts"]
    assert (conflict["kind"], conflict["ids"]) == ("opposite", ["against", "for"])
    repo.run("conflicts", "--check", "--strict", code=1)
