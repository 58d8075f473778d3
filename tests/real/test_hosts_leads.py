"""Real hosts run the loop over leads, against a mock model."""

import pytest
import yaml

from real.test_hosts import INSTALLED, Claude, first_with, host, installed  # noqa: F401
from support import PROJECT, Repo
from support.fixes import DRAFT, REASON, commit_fix

pytestmark = pytest.mark.slow


def test_a_host_runs_the_loop_and_the_draft_waits_in_review(host):  # noqa: F811
    host.repo.write("src/pay.py", "".join(f"fee_{n} = 2\n" for n in range(30)))
    host.repo.write("tests/test_pay.py", "assert fee == 2\n")
    weak = host.repo.commit("Fix the fee")[:12]
    strong = commit_fix(host.repo)
    script = [
        host.tool("next_lead", instructions=True),
        host.tool("draft_lesson", lead=strong, **DRAFT | {"quote": "Words that nobody wrote."}),
        host.tool("draft_lesson", lead=strong, **DRAFT, guards=[{"forbid": "readall"}]),
        host.tool("skip_lead", lead=weak),
    ]
    requests, _ = host.run("Learn from this repository's history", script)
    # On a busy machine, a host may send its first request before the server has connected.
    introduced = first_with("hardwon holds this repository", requests)
    assert "start with `next_lead`" in requests[introduced]
    assert first_with("could it be written again", requests) == 1
    assert first_with("A retry sent nothing", requests) == 1
    assert first_with("the quote is not in the lead", requests) == 2
    assert first_with("Catches the code that was fixed", requests) == 3
    assert first_with("assert fee == 2", requests) == 3
    assert first_with("No lead is left", requests) == 4
    [waiting] = host.repo.json("review")["queue"]
    assert (waiting["reason"], waiting["record"]["origin"]["quote"]) == ("proposed", REASON)
    assert host.repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("host", [Claude], indirect=True)
def test_the_mcp_prompt_is_a_slash_command(host):  # noqa: F811
    requests, _ = host.run("/mcp__hardwon__learn 7")
    assert first_with("Stop after 7 leads", requests) == 0


@pytest.mark.parametrize("host", [Claude], indirect=True)
def test_the_weekly_job_ends_with_proposals_on_a_branch(host, tmp_path):  # noqa: F811
    workflow = yaml.safe_load((PROJECT / "docs/examples/weekly-lessons.yml").read_text("utf-8"))
    steps = {step.get("name"): step.get("run") for step in workflow["jobs"]["draft"]["steps"]}
    lead = commit_fix(host.repo)
    script = [
        host.tool("next_lead"),
        host.tool("draft_lesson", lead=lead, **DRAFT, guards=[{"cue": "readall"}]),
    ]
    host.path.append(str(INSTALLED / "node_modules/.bin"))
    job = "\n".join([f"RUNNER_TEMP='{tmp_path}'", steps["Draft"], steps["Commit the proposals"]])
    requests, _ = host.run("", script, command=["bash", "-eo", "pipefail", "-c", job])
    assert first_with("Stop after 1 leads", requests) == 0
    assert not any(f'"name":"{tool}"' in requests[0] for tool in ("Bash", "Edit", "Write"))
    assert '"name":"Read"' in requests[0]
    assert host.repo.git("branch", "--show-current").startswith("lessons-")
    host.repo.git("clone", "--quiet", host.repo.root, tmp_path / "teammate")
    teammate = Repo(tmp_path / "teammate")
    [waiting] = teammate.json("review")["queue"]
    assert (waiting["reason"], waiting["proved"]) == ("proposed", True)
    assert teammate.json("recall", "--file", "src/upload.py")["hits"] == []
