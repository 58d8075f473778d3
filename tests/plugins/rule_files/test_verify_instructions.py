import json

import pytest

from support import ids
from support.commits import import_commits

CHECK = ("verify", "--instructions", "--check")
RULES = "# Rules\n\n- Never call the ledger from a view.\n- Always close cursors after use.\n"


def dead(repo):
    with repo.open() as memory:
        return [(each.name, each.now) for each in memory.verify_instructions().findings]


@pytest.fixture
def moved(repo):
    """A repository in which src/pay.py moved twice, and tools/ and setup.py were deleted."""
    for path in ("src/pay.py", "src/kept.py", "tools/gen.sh", "setup.py"):
        repo.write(path, f"the text of {path}\n")
    repo.commit()
    repo.git("mv", "src/pay.py", "src/payment.py")
    repo.git("rm", "-r", "tools", "setup.py")
    repo.commit("Tidy up")
    repo.git("mv", "src/payment.py", "src/billing.py")
    repo.commit()
    return repo


def test_a_dead_path_is_named_with_where_it_went_and_no_store_is_needed(moved):
    moved.write("AGENTS.md", "# Rules\n\nPayments are in `src/pay.py`.\n")
    (moved.root / "CLAUDE.md").symlink_to("AGENTS.md")
    text = moved.run(*CHECK, code=1).stdout
    assert "AGENTS.md:3  src/pay.py" in text
    assert "is now src/billing.py" in text
    assert "Tidy up" in text
    assert len(moved.json("verify", "--instructions")["instructions"]["findings"]) == 1
    assert not (moved.root / ".hardwon").exists()
    moved.run("verify", "--check")


@pytest.mark.parametrize(
    "line",
    [
        "See src/pay.py.",
        "See `src/pay.py:12` and `src/kept.py`.",
        "See [payments](./src/pay.py#L3).",
        "There is no default, as [payments](src/pay.py) shows.",
        "See **src\\pay.py**",
        "Never edit `tools/*.sh`.",
        "Use `src/pay.py`, not `tools/`.",
        "Not `tools/` but `src/pay.py`.",
        "```sh\n./tools/gen.sh --all\n```",
        "| `tools/` | scripts |",
    ],
)
def test_a_dead_path_is_found_however_it_is_written(moved, line):
    moved.write(".cursor/rules/a.mdc", line)
    assert len(dead(moved)) == 1


@pytest.mark.parametrize(
    "line",
    [
        "Put it in `src/new_feature.py`, or `path/to/file.py`.",
        "`src/pay.py` was renamed.",
        "Do not recreate `tools/gen.sh`.",
        "- `test/` - Test files (NOT `tools/` - we have none)",
        "Use `bin/` rather than `tools/`, `tools/gen.sh` or src/pay.py.",
        "Scripts go in `bin/`, **not** in tools/.",
        "Don't put scripts in `tools/`.",
        "Users may have a `setup.py`.",
        "See https://example.org/src/pay.py",
        "<!-- src/pay.py -->",
    ],
)
def test_examples_and_remarks_about_the_past_are_not_reported(moved, line):
    moved.write("AGENTS.md", line)
    moved.run(*CHECK)


def test_samples_and_paths_that_are_now_generated_are_not_reported(moved):
    moved.write("samples/a/AGENTS.md", "See `src/pay.py`.")
    moved.write("AGENTS.md", "Run `tools/gen.sh`.")
    moved.write(".gitignore", "tools/\n")
    assert dead(moved) == []


def test_nested_files_imports_folders_and_uncommitted_changes_are_covered(repo):
    repo.write("web/AGENTS.md", "See `lib/` and `old.js`.\n\n@more.md\n")
    repo.write("web/more.md", "See `lib/a.js`.")
    repo.write("web/lib/a.js", "a")
    repo.write("web/deep/old.js", "old")
    repo.commit()
    assert dead(repo) == []
    repo.git("mv", "web/lib", "web/core")
    (repo.root / "web/deep/old.js").unlink()
    assert dead(repo) == [("lib/", "web/core"), ("old.js", None), ("lib/a.js", "web/core/a.js")]


def test_a_long_partial_path_counts_even_if_it_was_copied_in_after_it_went(repo):
    repo.write("cmd/shop/cli/commands/pay.go", "pay")
    repo.commit()
    repo.git("mv", "cmd/shop/cli/commands/pay.go", "cmd/shop/cli")
    repo.commit()
    repo.write("GEMINI.md", "See `shop/cli/commands` and `commands/pay.go`.")
    assert dead(repo) == [("shop/cli/commands", "cmd/shop/cli")]


def test_a_path_that_lived_only_on_a_merged_branch_is_found_with_its_own_commit(repo):
    repo.commit()
    repo.git("switch", "--create", "work")
    repo.write("src/draft.py", "draft")
    repo.write("AGENTS.md", "See `src/draft.py`.")
    repo.commit()
    repo.git("mv", "src/draft.py", "src/final.py")
    repo.commit("Name it properly")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-edit", "work")
    assert "Name it properly" in repo.run(*CHECK, code=1).stdout


def test_what_is_kept_of_a_long_history_follows_the_checkout(repo, monkeypatch):
    monkeypatch.setattr("hardwon_plugins.rule_files.past._KEPT_FROM", 2)
    start = import_commits(repo.root, [("Add", ["src/old.py", "src/new.py"])] * 4)[-1]

    def remove(path, later):
        repo.git("rm", path)
        for number in range(later + 1):
            repo.write("AGENTS.md", f"See `src/old.py` and `src/new.py`. {number}")
            repo.commit()

    remove("src/old.py", later=3)
    assert dead(repo) == [("src/old.py", None)]
    kept = {file: file.read_bytes() for file in repo.root.glob(".git/hardwon/.cache/past-*")}
    assert kept
    remove("src/new.py", later=3)
    assert dead(repo) == [("src/old.py", None), ("src/new.py", None)]
    assert {file: file.read_bytes() for file in kept} == kept
    # On this branch another commit removed the file, and the one that is kept never happened.
    repo.git("switch", "--create", "other", start)
    repo.git("mv", "src/old.py", "src/moved.py")
    repo.commit()
    remove("src/new.py", later=3)
    assert dead(repo) == [("src/old.py", "src/moved.py"), ("src/new.py", None)]


def test_make_targets_and_package_scripts_are_followed(repo):
    def write(lint, extra):
        repo.write("Makefile", f"{lint}:\n\truff\ntest-%:\n\tpytest\n{extra}:\n\t{extra}\n")
        repo.write("package.json", json.dumps({"scripts": {lint: "eslint", extra: extra}}))

    commands = "make lint test-unit never", "npm run lint", "pnpm docs", "pnpm install"
    repo.write("AGENTS.md", "Please make docs clear.\n" + "\n".join(f"`{c}`" for c in commands))
    write("lint", "docs")
    repo.commit()
    assert dead(repo) == []
    write("check", "site")
    expected = [("lint", "check"), ("lint", "check"), ("docs", None)]
    assert dead(repo) == expected
    repo.commit()
    assert dead(repo) == expected


def test_without_history_it_says_that_it_cannot_know(repo):
    repo.write("AGENTS.md", "See `src/pay.py`.")
    assert "no git history" in repo.run(*CHECK).stderr


@pytest.fixture
def learned(repo, memory):
    repo.write("AGENTS.md", RULES)
    repo.commit()
    proposals = memory.learn("AGENTS.md", apply=True, approve=True).proposals
    return next(each.record.id for each in proposals if "ledger" in each.record.title)


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("Never call", "Always call", "changed"),
        ("a view.", "a view, unless it is cached.", "changed"),
        ("- Never call the ledger from a view.\n", "", "gone"),
        ("the ledger from", "the **[ledger](x.md)**\n  from", "fresh"),
    ],
)
def test_a_changed_passage_fails_the_check_only_with_instructions(repo, learned, old, new, state):
    repo.write("AGENTS.md", RULES.replace(old, new))
    states = {each["id"]: each["freshness"] for each in repo.json("verify", "--check")["records"]}
    assert states.pop(learned) == state
    assert list(states.values()) == ["fresh"]
    repo.run(*CHECK, code=int(state != "fresh"))
    repo.run(*CHECK, "--diff", code=int(state != "fresh"))


def test_a_lesson_can_be_confirmed_after_its_rule_file_has_gone(repo, memory, learned):
    (repo.root / "AGENTS.md").unlink()
    assert {verdict.freshness for verdict in memory.verify()} == {"gone"}
    memory.confirm(learned)
    assert [v.id for v in memory.verify() if not v.source_stale] == [learned]


def test_a_lesson_that_a_reviewer_reworded_follows_its_own_passage(repo, memory, learned):
    memory.edit(learned, body="A view must never call the ledger directly.")
    memory.approve(learned)
    repo.write("AGENTS.md", RULES + "- Use pnpm.\n")
    repo.run(*CHECK)
    repo.write("AGENTS.md", RULES.replace("a view", "a task"))
    repo.run(*CHECK, code=1)


def test_a_lesson_whose_passage_has_changed_is_not_sent_until_it_is_confirmed(
    repo, memory, learned
):
    def sent():
        tail = memory.session(instructions=False).tail("Call the ledger from a view")
        return learned in ids(memory.recall("ledger view")), "Never call the ledger" in tail

    assert sent() == (True, True)
    repo.write("AGENTS.md", RULES.replace("Never call", "Always call"))
    assert sent() == (False, False)
    for command in (["verify"], ["review"], ["recall", "ledger", "--explain"]):
        assert "the passage that it came from has changed" in repo.run(*command).stdout
    memory.confirm(learned)
    assert sent() == (True, True)


@pytest.mark.parametrize(
    ("written", "name"), [("[the plan](PLAN.md)", "PLAN.md"), ("`./PLAN.md`", "./PLAN.md")]
)
@pytest.mark.parametrize("folder", ["", "web/"])
def test_a_namesake_elsewhere_does_not_stand_in_for_a_path_that_says_where_it_is(
    repo, written, name, folder
):
    repo.write("PLAN.md", "The plan of the root.\n")
    repo.write(f"{folder}PLAN.md", "The plan that the rule means.\n")
    repo.write(f"{folder}AGENTS.md", f"Read {written} first.\n\nKeep PLAN.md short.\n")
    repo.commit()
    (repo.root / "old").mkdir()
    repo.git("mv", f"{folder}PLAN.md", "old/PLAN.md")
    repo.commit()
    assert dead(repo) == [(name, "old/PLAN.md")]
