"""Miniatures of the faults that real files showed, each against its model-labelled result."""

import shutil

import pytest


@pytest.fixture
def learn(shared, repo, memory):
    def learn(number, rule_file="", **options):
        (path,) = (shared / "faults" / "learning").glob(f"{number:02}-*")
        if rule_file:
            shutil.copytree(path, repo.root, dirs_exist_ok=True)
        learned = memory.learn(repo.root / rule_file if rule_file else path, **options)
        assert not learned.failed, learned.warnings
        return [proposal.record for proposal in learned.proposals]

    return learn


def test_a_fragment_stays_with_the_rule_or_heading_that_it_needs(learn):
    tidy, lock, units = (record.body for record in learn(14, "AGENTS.md"))
    assert tidy == "Run `just tidy` before you commit. IMPORTANT: These MUST pass before a merge."
    assert lock == '"Lockfile is stale" in CI: Fix: Run `just lock` and commit the result'
    assert units.startswith("Units: Use `timeout_ms`, not `timeout`. Examples: `delay_ms`")


def test_neither_an_ambiguous_heading_nor_a_tool_to_run_is_a_scope(learn):
    assert [record.scoped for record in learn(15, "AGENTS.md")] == [False, False]


def test_comments_in_code_are_kept_and_steps_count_from_one(learn):
    commands, flags, steps = learn(16, "AGENTS.md")
    assert "`just check`: Quick: skips the slow suites" in commands.body
    assert "`just fresh`: Wipes the local database" in commands.body
    assert flags.title == "Use a small integer for flags, never a string"
    assert steps.body.endswith("1. Delete it.\n2. Reuse a helper.\n3. Write it.")


def test_globs_with_classes_and_question_marks_match(learn, memory):
    learn(24, ".claude/rules/web.md", apply=True, approve=True)
    paths = ("x/a.js", "x/a.ts", "lib/v1/a.go", "x/a.cs")
    assert [len(memory.recall(files=[path]).hits) for path in paths] == [1, 1, 1, 0]


def test_a_step_is_named_by_its_command_and_keeps_its_last_cause(learn):
    (record,) = learn(18)
    assert record.title.startswith("./run-suite")
    assert "table index out of range" in record.body


def test_a_test_is_found_behind_two_timestamps(learn):
    (record,) = learn(19)
    assert record.title == "shop/checkout failed: cart_test.go:12: basket total was 0, want 5"


def test_tests_that_share_one_printed_error_are_all_named(learn):
    assert [record.title for record in learn(20)] == [
        f"cart > {name} failed: TypeError: store is not open"
        for name in ("adds", "removes", "empties")
    ]


def test_a_bare_exit_code_is_explained_from_the_suites_output(learn):
    (record,) = learn(21)
    assert record.title == "test_total failed: assert 0 == 5"
    assert record.files == ("shop/cart_test.py",)


@pytest.mark.parametrize(
    ("number", "name", "text"),
    [
        (1, "Cause", "The resize worker kept every source image in memory and was killed."),
        (1, "Lesson", "Workers must stream images from disk."),
        (4, "Fix", "We rebuilt the relay from its image."),
        (5, "Went wrong", "The rollout began just before everyone went home."),
        (6, "Lesson", "The staging index needs to be built from the same mapping as production."),
        (8, "Cause", "The root cause was a full disk on the only tile host."),
        (9, "Lesson", "We also learnt that we need a staging proxy with the production rules."),
        (11, "Cause", "This is because two teams gave their routes the same name."),
        (12, "Drawbacks", "Every import must convert its amounts."),
        (22, "Cause", "An index was dropped by mistake."),
        (23, "Context", "An older note tells the story of the LEGACY_MODE flag in full."),
        (23, "Consequences", "Simplifies LegacyRouter."),
    ],
)
def test_a_paragraph_quotes_exactly_the_right_sentence(learn, number, name, text):
    (record,) = learn(number)
    assert f"{name}: {text}" in record.body.split("\n\n")


@pytest.mark.parametrize(
    ("number", "kept", "dropped"),
    [
        (3, "two processes may write back different values", "Lesson"),
        (4, "half an hour.\n\nCause: The clean-up script had been switched off", "Key events"),
        (5, "No report was sent overnight.", "Lesson"),
        (6, "On 3 February the new catalogue format went live", "fully recovered"),
        (7, "copy the rows first. A hung export", "Went wrong"),
        (12, "cents. Exchange rates are not amounts", "!!!"),
        (13, "It confuses new staff.", "https://"),
    ],
)
def test_a_body_keeps_the_point_and_drops_the_rest(learn, number, kept, dropped):
    (record,) = learn(number)
    assert kept in record.body
    assert dropped not in record.body


@pytest.mark.parametrize(
    ("number", "openings"),
    [
        (2, ["Take a lock", "Put a unique"]),
        (4, ["Make the clean-up", "Tag every host"]),
        (8, ["Add a second", "Move old tiles"]),
    ],
)
def test_the_checks_are_the_action_items_alone(learn, number, openings):
    assert [" ".join(check.split()[:3]) for check in learn(number)[0].checks] == openings


@pytest.mark.parametrize(
    ("number", "title"),
    [
        (4, "Mail relay removed"),
        (9, "Harbour Spring Release Incident"),
        (13, "Drop the legacy flag"),
    ],
)
def test_a_title_loses_only_its_date_number_and_kind(learn, number, title):
    assert learn(number)[0].title == title


def test_an_incident_is_dated_by_its_first_failure(learn):
    assert learn(10)[0].created == "2026-02-03"
