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
