"""The composite action's own steps, run against a stand-in for GitHub's API."""

import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support import HARDWON, PROJECT
from support.branches import branch_with_everything
from support.github import ACTION, job_variables, run_step, serving

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps need bash")

WORKFLOW = PROJECT / "docs/examples/lessons.yml"


@pytest.fixture
def github():
    with serving() as server:
        yield server


@pytest.fixture
def push(repo, github, tmp_path):
    """Commit and run the action's last step, with this hardwon as the installed one."""
    (tmp_path / "hardwon").mkdir()
    (tmp_path / "hardwon/bin").symlink_to(Path(HARDWON).parent)

    def push(code=0, event=None, **inputs):
        repo.commit()
        variables = job_variables(repo, github, tmp_path, **event or {})
        done = run_step("Report", repo, variables, **inputs)
        assert done.returncode == code, done.stderr
        return done

    return push


def test_one_comment_is_posted_updated_in_place_and_removed_without_hits(repo, github, push):
    quoted = dict(github.add_comment("<!-- hardwon-report --> quoted", {"login": "reviewer"}))
    repo.lesson("twice", "Webhooks arrive twice.", files=["pay.py"])
    repo.lesson("closed", "Unknown users fail closed.", files=["auth.py"])
    repo.commit()
    repo.git("switch", "--create", "topic")

    def comments_after_a_push():
        push()
        theirs, *ours = github.comments
        assert theirs == quoted
        return [dict(each) for each in ours]

    repo.write("pay.py")
    [first] = comments_after_a_push()
    assert "Webhooks arrive twice" in first["body"]
    assert len(github.uploads[-1]["sarif"]["runs"][0]["results"]) == 1
    repo.write("auth.py")
    [second] = comments_after_a_push()
    assert (second["id"], "fail closed" in second["body"]) == (first["id"], True)
    repo.git("rm", "pay.py", "auth.py")
    assert comments_after_a_push() == []
    assert github.uploads[-1]["sarif"]["runs"][0]["results"] == []


def test_the_inputs_make_a_warning_fail_drop_the_lessons_and_turn_off_sarif(repo, github, push):
    branch_with_everything(repo)
    repo.git("rm", "src/tax.py")
    done = push(code=1, strict="true", lessons="0", sarif="false")
    assert ("### Lessons" in github.comments[0]["body"], github.uploads) == (False, [])
    assert done.stdout.startswith("::warning title=hardwon%3A undone-fix,file=src/pay.py,line=3::")


def test_a_branch_name_a_title_and_an_input_stay_text_in_the_shell(repo, github, push):
    text = "a\"$(>made)`>made`';>made;"
    branch_with_everything(repo)
    repo.git("branch", "--move", f"{text}topic")
    push(code=1, event={"base": text, "title": f"{text} @everyone"}, strict=text, sarif=text)
    assert "Money is in cents" in github.comments[0]["body"]
    assert "--limit" in push(code=2, lessons=text).stderr
    assert not (repo.root / "made").exists()
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_manuals_workflow_runs_on_pull_requests_and_merge_queues_with_the_whole_history():
    workflow = yaml.load(WORKFLOW.read_bytes(), yaml.BaseLoader)
    checkout, action = workflow["jobs"]["check"]["steps"]
    assert workflow["on"] == ["pull_request", "merge_group"]
    assert checkout["with"]["fetch-depth"] == "0"
    assert action["uses"] == "OWNER/hardwon@COMMIT"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on the PATH")
def test_the_workflow_and_the_action_pass_actionlint(repo):
    """actionlint reads only an action's metadata, so its steps are given as a workflow too."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    text = WORKFLOW.read_text("utf-8")
    repo.write("action.yml", (PROJECT / "action.yml").read_bytes())
    repo.write(".github/workflows/manual.yml", text)
    repo.write(".github/workflows/local.yml", text.replace("OWNER/hardwon@COMMIT", "./"))
    repo.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
    done = subprocess.run(["actionlint"], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_the_action_installs_hardwon_and_runs_no_file_of_the_pull_request(repo, github, tmp_path):
    branch_with_everything(repo)
    for module in ("venv", "pip", "hardwon", "click"):
        repo.write(f"{module}.py", "raise SystemExit('the pull request ran')\n")
    repo.commit()
    variables = job_variables(repo, github, tmp_path)
    installed = run_step("Install hardwon", repo, variables)
    assert installed.returncode == 0, installed.stderr
    assert run_step("Report", repo, variables).returncode == 1
    assert len(github.comments) == 1
