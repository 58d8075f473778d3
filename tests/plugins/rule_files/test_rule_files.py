import os
import shutil
import subprocess
import sys

import pytest

from hardwon import UsageError
from hardwon_plugins.hosts.answer import answer
from hardwon_plugins.hosts.events import read_event
from hardwon_plugins.hosts.loaded import loaded_by
from hardwon_plugins.rule_files import listing

RULE = "Never call the ledger from a view."
OTHER = "Always close cursors."
CLAUDE_RULE = f'---\npaths: ["web/**"]\n---\n- {RULE}\n'


def served(repo, task="", files="web/app.py", **options):
    with repo.open() as memory:
        return [hit.record for hit in memory.recall(task, files=files, **options).hits]


def bodies(repo, **options):
    return [record.body for record in served(repo, **options)]


def after(repo, host, tool, path="web/app.py", session="s"):
    """Return what the hook sends after a tool has touched a file."""
    repo.write(path, "x = 1\n")
    given = {"command": f"cat {path}"} if tool == "Bash" else {"file_path": path}
    payload = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given}
    event = read_event(host, payload | {"session_id": session}, str(repo.root))
    with repo.open(timeout=60) as memory:
        return answer(memory, host, event)[0]


@pytest.mark.parametrize(
    ("path", "front"),
    [
        ("web/AGENTS.md", ""),
        ("web/.claude/CLAUDE.md", ""),
        (".cursor/rules/web.mdc", "---\nglobs: web/*.py, *.tsx\nalwaysApply: false\n---\n"),
        ("web/.cursor/rules/py.mdc", "---\nglobs: *.py\n---\n"),
        (".claude/rules/deep/web.md", "---\npaths:\n  - web/**\n---\n"),
        (".github/instructions/web.instructions.md", '---\napplyTo: "web/**"\n---\n'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_section_is_recalled_in_its_scope_with_its_headings(repo, path, front, encoding):
    text = f"{front}# Web\n\n## When adding a view\n\n{RULE}\n<!-- private -->\n"
    repo.write(path, text.replace("\n", "\r\n").encode(encoding))
    (section,) = served(repo)
    assert (section.title, section.body) == ("Web › When adding a view", RULE)
    assert served(repo, "ledger view", files="api/app.py") == []
    assert f"from rule file {path}" in repo.run("recall", "--file", "web/app.py").stdout


@pytest.mark.parametrize(
    "path",
    [
        "AGENTS.md",
        "web/SKILL.md",
        "web/agents.md",
        "web/samples/AGENTS.md",
        "templates/app/.cursor/rules/a.mdc",
        ".claude/skills/pay/AGENTS.md",
    ],
)
def test_root_files_skills_samples_and_ordinary_pages_are_not_served(repo, path):
    repo.write(path, f"- {RULE}\n")
    assert served(repo, "ledger view", files=()) == []


@pytest.mark.parametrize("path", ["skills/pay/SKILL.md", "examples/shop/AGENTS.md"])
def test_learn_leaves_out_skills_and_samples_and_says_so(repo, memory, path):
    repo.write(path, f"# Rules for agents\n\n- {RULE}\n")
    learned = memory.learn(".", path)
    assert learned.proposals == ()
    assert any(f"{path}: left out" in warning for warning in learned.warnings)


def test_sections_are_not_lessons_to_list_review_export_or_change(repo, memory):
    repo.write("web/AGENTS.md", f"- {RULE}\n")
    repo.write("web/CLAUDE.md", "- Always call the ledger from a view.\n")
    section = served(repo)[0]
    assert (memory.list(), memory.conflicts(), memory.verify()) == ([], [], [])
    assert repo.run("export").stdout == ""
    assert "ledger" not in memory.session(instructions=False).prefix
    for change in (memory.revoke, memory.forget, lambda id: memory.edit(id, title="x")):
        with pytest.raises(UsageError, match="edit that file"):
            change(section.id)


def test_the_config_turns_the_provider_off(repo):
    repo.write("web/AGENTS.md", f"- {RULE}\n")
    off = "memoryProviders:\n  providers: [{provider: rule-files, enabled: false}]\n"
    repo.write(".hardwon/config.yml", off)
    assert served(repo) == []


def test_a_long_list_is_served_in_parts_that_keep_its_introduction(repo):
    items = [f"- generated/file_{number}.py, which the build writes" for number in range(60)]
    repo.write("web/AGENTS.md", "# Files\n\nNever edit these:\n\n" + "\n".join(items))
    parts = bodies(repo, limit=None)
    assert len(parts) > 2
    assert all(part.startswith("Never edit these:") for part in parts)
    assert sorted(x for part in parts for x in part.split("\n") if x[:1] == "-") == sorted(items)


def test_imports_keep_the_scope_and_the_heading_and_follow_edits(repo):
    repo.write("web/AGENTS.md", "# Before a release\n\n@../docs/a.md\n")
    repo.write("docs/a.md", f"{RULE}\n\n@b.md\n@../web/AGENTS.md\n")
    (section,) = served(repo)
    assert (section.title, section.body, section.files) == ("Before a release", RULE, ("web/",))
    assert "docs/a.md:3: @b.md is not imported: there is no such file as docs/b.md" in (
        repo.run("recall", "x").stderr
    )
    repo.write("docs/b.md", OTHER)
    assert sorted(bodies(repo)) == [OTHER, RULE]


@pytest.mark.parametrize("typed", ["../../outside.md", "~/outside.md", "link.md"])
def test_an_import_that_leaves_the_repository_is_named_and_not_read(repo, typed):
    outside = repo.write("../outside.md", f"- {OTHER}")
    repo.write("web/AGENTS.md", f"- {RULE}\n\n@{typed}\n")
    (repo.root / "web/link.md").symlink_to(outside)
    for command in (("recall", "--file", "web/a.py"), ("learn", "web/AGENTS.md")):
        done = repo.run(*command)
        assert "cursors" not in done.stdout
        assert f"web/AGENTS.md:3: @{typed} is not imported" in done.stderr


@pytest.mark.parametrize(
    ("text", "followed"),
    [
        *((text, True) for text in ("(@a.md)", "@a.md#part", "参见：@a.md。", r"@my\ notes.md")),
        *((text, False) for text in ("~~~\n@a.md\n~~~", "<!-- @a.md -->", "Type ` @a.md `")),
    ],
)
def test_a_session_learn_and_the_hook_agree_on_what_is_an_import(repo, memory, text, followed):
    repo.write("my notes.md" if "notes" in text else "a.md", f"- {RULE}\n")
    repo.write("CLAUDE.md", text)
    in_session = RULE in memory.session().prefix
    learned = any("ledger" in each.record.body for each in memory.learn("CLAUDE.md").proposals)
    by_host = {"/a.md", "/my notes.md"} & set(loaded_by("claude", memory.workspace))
    assert [in_session, learned, bool(by_host)] == [followed] * 3


def test_the_hook_parses_imports_again_only_after_an_edit(repo, memory, monkeypatch):
    repo.write("CLAUDE.md", "@a.md")
    assert "/b.md" not in loaded_by("claude", memory.workspace)
    repo.write("a.md", "@b.md")
    assert "/b.md" in loaded_by("claude", memory.workspace)
    monkeypatch.setitem(sys.modules, "hardwon_plugins.rule_files.imports", None)
    assert "/b.md" in loaded_by("claude", memory.workspace)


@pytest.mark.parametrize("inside", [True, False])
def test_learn_follows_imports_and_keeps_their_scope(repo, memory, shared, inside):
    folder = shared / "faults/learning/17-imports"
    if inside:
        folder = shutil.copytree(folder, repo.root, dirs_exist_ok=True)
    learned = memory.learn(folder / ".claude/CLAUDE.md", folder / ".claude/rules/py.md")
    found = {each.record.title: each.record.files for each in learned.proposals}
    assert found == {RULE[:-1]: (), "Never use bare except clauses": ("**/*.py",)}
    assert any("docs/b.md" in warning for warning in learned.warnings)


def test_learning_a_folder_gives_an_imported_rule_once_in_its_scope(repo, memory):
    repo.write(".claude/rules/web.md", CLAUDE_RULE.replace(f"- {RULE}", "@../../docs/web.md"))
    repo.write("docs/web.md", f"- {RULE}\n")
    assert [each.record.files for each in memory.learn(".").proposals] == [("web/**",)]


def test_a_passage_that_became_a_lesson_is_shown_once(repo, memory):
    repo.write("web/AGENTS.md", f"# Rules\n\n- {RULE}\n")
    memory.learn("web/AGENTS.md", apply=True, approve=True)
    assert [record.provider for record in served(repo)] == ["local"]
    repo.write("web/AGENTS.md", f"# Rules\n\n- {RULE}\n- {OTHER}\n")
    assert bodies(repo)[1:] == [f"- {OTHER}"]


def test_lessons_come_before_sections_that_match_only_by_scope(repo):
    repo.write("web/AGENTS.md", "".join(f"# Topic {n}\nNever do thing {n}.\n" for n in range(9)))
    repo.lesson("broad", OTHER, files=["*.py"])
    assert served(repo)[0].id == "broad"


def test_a_branch_cannot_put_its_own_rule_into_a_recall_against_the_base(repo):
    repo.write("web/AGENTS.md", RULE)
    base = repo.commit()
    repo.write("web/CLAUDE.md", OTHER)
    assert bodies(repo, diff=base) == [RULE]


@pytest.mark.parametrize(
    ("host", "tool", "path", "sent"),
    [
        ("claude", "Read", ".claude/rules/web.md", False),
        ("claude", "Bash", ".claude/rules/web.md", True),
        ("claude", "Write", ".claude/rules/web.md", True),
        ("claude", "Read", "web/CLAUDE.md", False),
        ("claude", "Read", "web/AGENTS.md", False),
        ("claude", "Read", ".cursor/rules/web.mdc", True),
        ("codex", "Bash", "web/AGENTS.md", True),
        ("gemini", "read_file", "web/GEMINI.md", False),
        ("gemini", "read_file", "web/AGENTS.md", True),
    ],
)
@pytest.mark.parametrize("imported", [False, True])
def test_the_hook_sends_once_what_the_host_does_not_load(repo, host, tool, path, sent, imported):
    repo.write("docs/a.md", RULE)
    text = f"@{'../' * path.count('/')}docs/a.md" if imported else RULE
    repo.write(path, CLAUDE_RULE.replace(RULE, text))
    assert (after(repo, host, tool) + after(repo, host, tool)).count(RULE) == sent


def test_a_rule_that_claude_loaded_on_a_read_is_not_sent_after_a_command(repo):
    repo.write(".claude/rules/web.md", CLAUDE_RULE)
    repo.write(".github/instructions/web.instructions.md", CLAUDE_RULE.replace("paths", "applyTo"))
    assert after(repo, "claude", "Read") + after(repo, "claude", "Bash") == ""
    assert after(repo, "codex", "Bash").count(RULE) == 1


def test_a_long_rule_file_does_not_flood_a_session(repo):
    filler = "Always keep this in mind. " * 20
    repo.write("web/AGENTS.md", "".join(f"# Topic {n}\n{n}: {filler}\n" for n in range(60)))
    text = "".join(after(repo, "codex", "Bash", f"web/file{n}.py") for n in range(8))
    assert "Topic 0" in text
    assert len(text) < 5_000


def test_a_section_whose_heading_names_a_file_is_sent_with_that_file(repo):
    repo.write("web/AGENTS.md", f"# In `db.py`\n{OTHER}\n# In `views.py`\n{RULE}\n")
    assert bodies(repo, files="web/views.py")[0] == RULE
    text = after(repo, "codex", "Bash", "web/views.py")
    assert (RULE in text, OTHER in text) == (True, False)


def test_an_edit_is_sent_with_the_next_file_in_scope_and_not_before(repo):
    repo.write("web/AGENTS.md", RULE)
    assert RULE in after(repo, "codex", "Bash")
    repo.write("web/AGENTS.md", OTHER)
    assert OTHER not in after(repo, "codex", "Bash", "api/app.py")
    assert OTHER in after(repo, "codex", "Bash")


def test_edits_are_seen_without_starting_git_and_new_files_at_once(repo, monkeypatch):
    repo.write("web/AGENTS.md", RULE)
    with repo.open() as memory:
        workspace = memory.workspace
    before = listing.RuleFilesProvider(workspace).scan()
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "run", None)
        repo.write("web/AGENTS.md", OTHER)
        repo.write("web/new.py")
        assert listing.RuleFilesProvider(workspace).scan() not in (before, {})
    repo.write("api/v2/AGENTS.md", RULE)
    os.remove(repo.root / "web/AGENTS.md")
    assert list(listing.RuleFilesProvider(workspace).scan()) == ["api/v2/AGENTS.md"]


def test_in_a_large_tree_a_new_file_is_found_once_git_has_it(repo, monkeypatch):
    monkeypatch.setattr(listing, "_MAX_WATCHED", 1)
    repo.write("web/app.py")
    assert served(repo) == []
    repo.write("web/AGENTS.md", RULE)
    repo.git("add", "web")
    assert bodies(repo) == [RULE]


def test_rule_files_are_served_outside_git(repo):
    shutil.rmtree(repo.root / ".git")
    repo.write(".claude/rules/web.md", CLAUDE_RULE)
    assert bodies(repo) == [f"- {RULE}"]
