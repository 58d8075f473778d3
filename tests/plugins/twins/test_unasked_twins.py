"""Twins at the end of an agent's turn, and nowhere else unasked."""

import subprocess
import sys

import pytest

from hardwon import GuardSession
from support.twins import fix, loader, start


def begin(repo, prompt):
    GuardSession(repo.root, "s").begin()
    with repo.open() as memory:
        memory.session("s").tail(prompt)


def end_of_turn(repo):
    return GuardSession(repo.root, "s").end_of_turn().text


def test_an_agent_that_fixed_a_bug_is_told_of_three_twins_once(repo):
    start(repo, {f"app/more{n}.py": loader("load") for n in range(4)})
    begin(repo, "The profile page crashes for an unknown user")
    fix(repo)
    text = end_of_turn(repo)
    assert text.count("\n- app/") == 3
    assert all(words in text for words in ("tell the user", "Do not widen", "`cue`"))
    repo.write("app/web.py", f"# Checked.\n{loader('web_profile', check=True)}")
    assert end_of_turn(repo) == ""


@pytest.mark.parametrize(("message", "told"), [("Fix a crash", True), ("Add a check", False)])
def test_the_sessions_own_commit_can_say_that_it_is_a_fix(repo, message, told):
    start(repo)
    begin(repo, "Do issue 12")
    fix(repo)
    repo.commit(message)
    assert ("app/cli.py" in end_of_turn(repo)) == told


@pytest.mark.parametrize("prompt", ["Add a check for unknown users", "Fix the typo"])
def test_a_turn_that_is_no_fix_does_not_load_the_search(repo, prompt):
    start(repo)
    begin(repo, prompt)
    fix(repo)
    script = (
        "import sys, hardwon; print(hardwon.GuardSession('.', 's').end_of_turn().text,"
        " *(name for name in sys.modules if '.twins.' in name))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True)
    assert output.split() == ["hardwon_plugins.twins.plugin"]


def test_a_place_that_is_only_similar_is_listed_on_request_alone(repo):
    similar = "def export(db):\n    rows = db.find_account(7)\n    write_csv(rows)\n"
    start(repo, {"app/cli.py": similar})
    begin(repo, "Fix the crash")
    fix(repo)
    assert end_of_turn(repo) == ""
    assert [each["symbol"] for each in repo.json("twins")["twins"]] == ["export"]


def test_check_names_no_twin(repo):
    start(repo)
    fix(repo)
    repo.commit("Fix a crash")
    assert "app/cli.py" in repo.run("twins", "HEAD").stdout
    assert "app/cli.py" not in repo.run("check", "--strict", "--diff", "HEAD^").stdout


def test_work_on_a_branch_that_is_named_for_a_fix_is_one(repo):
    start(repo)
    repo.git("checkout", "-qb", "fix/unknown-user")
    begin(repo, "Do issue 12")
    fix(repo)
    assert "app/cli.py:3" in end_of_turn(repo)
