"""The fact folders of Reasonix and Claude Code are read in place, or imported."""

import json
import re
import shutil

import pytest

from support import Repo, ids

OLDER = """---
name: deploy-order
description: Two steps: migrate, then deploy
metadata:
  type: project
---

The worker reads the new columns.
"""


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def reasonix(home, repo):
    return home / "projects" / re.sub(r"[/\\:]", "-", str(repo.root)) / "memory"


def claude(home, repo):
    return home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(repo.root)) / "memory"


@pytest.fixture
def folder(repo, home):
    folder = reasonix(home / ".reasonix", repo)
    write(folder, "deploy-order.md", OLDER)
    write(folder, "plain.md", "Deploy only from main.".encode("utf-16"))
    write(folder, "past.md", '---\nname: past\nexpires_at: "2020-01-01T00:00:00Z"\n---\nDeploy.')
    write(folder, "MEMORY.md", "# Memory\n\n- [Order](deploy-order.md) — Two\nDeploy by day.\n")
    write(folder, ".archive/gone.md", OLDER.replace("deploy-order", "gone"))
    write(folder, ".revisions/mem-1/000001.md", OLDER.replace("new", "old"))
    return folder


def recalled(memory):
    return sorted(hit.record.title for hit in memory.recall("deploy", limit=None).hits)


LIVE = ["Deploy by day.", "Deploy only from main.", "Two steps: migrate, then deploy"]


def test_facts_and_a_persons_own_lines_are_read_but_not_history_or_what_expired(memory, folder):
    assert recalled(memory) == LIVE
    assert len(memory.list()) == 4
    fact = memory.get("deploy-order")
    assert (fact.provider, fact.tier, fact.agent_written) == ("reasonix", "private", True)
    assert "new columns" in fact.body


def test_import_moves_a_folder_over(repo, memory, folder):
    before = [(record.id, record.body, record.tier) for record in memory.list()]
    assert repo.json("import", folder, "--apply")["warnings"] == []
    assert recalled(memory) == LIVE
    shutil.rmtree(folder)
    assert [(record.id, record.body, record.tier) for record in memory.list()] == before


def test_a_fact_is_promoted_to_the_team_without_a_path_of_this_machine(memory, folder, home):
    fact = memory.approve(memory.promote("deploy-order").id)
    assert fact.tier == "project"
    assert home.name not in (memory.root / fact.location).read_text(encoding="utf-8")


def test_global_and_pinned_facts_are_whole_in_the_prefix(memory, folder, home):
    fact = "---\nname: tone\ndescription: Tone\nmetadata:\n  type: feedback\n---\nNo emoji."
    write(home / ".reasonix/memory/global", "tone.md", fact)
    assert memory.get("tone").tier == "personal"
    prefix = memory.session().prefix
    assert "No emoji." in prefix
    assert "Two steps: migrate" in prefix
    assert "new columns" not in prefix


@pytest.mark.parametrize(
    ("variable", "place", "locate"),
    [
        ("REASONIX_STATE_HOME", "state", reasonix),
        ("REASONIX_HOME", "moved", reasonix),
        (None, ".config/reasonix", reasonix),
        (None, ".claude", claude),
        ("CLAUDE_CONFIG_DIR", "moved", claude),
    ],
)
def test_each_home_is_found_also_from_another_worktree(
    repo, home, monkeypatch, variable, place, locate
):
    if variable:
        monkeypatch.setenv(variable, str(home / place))
    write(locate(home / place, repo), "deploy-order.md", OLDER)
    repo.commit()
    repo.git("worktree", "add", "--quiet", "../other")
    for each in (repo, Repo((repo.root / "../other").resolve())):
        with each.open() as memory:
            assert recalled(memory) == LIVE[2:]


def test_only_the_users_own_settings_move_claude_codes_folder(repo, memory, home):
    write(home / "facts", "deploy-order.md", OLDER)
    settings = json.dumps({"autoMemoryDirectory": "~/facts"})
    repo.write(".claude/settings.json", settings)
    assert memory.list() == []
    write(home / ".claude", "settings.json", settings)
    assert recalled(memory) == LIVE[2:]


def test_two_tools_facts_of_one_name_are_both_kept(repo, memory, home, folder):
    write(claude(home / ".claude", repo), "deploy-order.md", OLDER.replace("worker", "site"))
    assert len(ids(memory.recall("new columns"))) == 2


def test_a_host_that_loads_the_folder_itself_is_not_sent_its_facts(repo, memory, home):
    write(folder := claude(home / ".claude", repo), "deploy-order.md", OLDER)
    assert "Two steps" in memory.session().prefix
    assert memory.session(loaded=[f"{folder.as_posix()}/"]).prefix == ""


def test_a_broken_fact_costs_one_warning_and_a_secret_is_redacted(repo, memory, folder):
    write(folder, "broken.md", "---\nname: broken\n")
    write(folder, "token.md", "Use ghp_" + "aB3dE5" * 6)
    assert memory.get("token").body == "Use [REDACTED]"
    (warning,) = repo.warnings
    assert "broken.md:1" in warning


def test_the_sample_folder_is_listed_and_recalled_whole(repo, memory, home, shared):
    for file in (shared / "compat/reasonix").iterdir():
        write(reasonix(home / ".reasonix", repo), file.name, file.read_bytes())
    facts = memory.list()
    assert [fact.title for fact in facts] == ["Small commits", "Release order"]
    assert [ids(memory.recall(fact.title)) for fact in facts] == [[fact.id] for fact in facts]
    assert facts[0].tags == ("feedback", "pinned", "git", "review", "commit", "size")
    assert repo.warnings == []
