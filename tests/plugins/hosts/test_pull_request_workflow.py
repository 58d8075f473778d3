"""The example workflow's own scripts, run against a stand-in for GitHub's `gh`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import HARDWON, PROJECT

WORKFLOW = PROJECT / "docs/examples/lessons.yml"
GH = """
import json, os, pathlib, subprocess, sys

file = pathlib.Path(os.environ["RUNNER_TEMP"], "comments.json")
comments, args = json.loads(file.read_bytes()), sys.argv[1:]
if "--jq" in args:
    sys.exit(subprocess.run(["jq", args[-1], file]).returncode)
method, path = args[args.index("--method") + 1 :][:2]
if method == "POST":
    comments.append({"id": len(comments) + 1, "user": {"login": "github-actions[bot]"}})
comment = comments[-1 if method == "POST" else int(path.rpartition("/")[2]) - 1]
if method == "DELETE":
    comments.remove(comment)
else:
    comment["body"] = pathlib.Path(args[-1].removeprefix("body=@")).read_text("utf-8")
file.write_text(json.dumps(comments))
"""


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("jq")), reason="needs bash and jq")
def test_one_comment_is_posted_updated_in_place_and_removed_without_hits(repo, tmp_path):
    (tmp_path / "gh").write_text(f"#!{sys.executable}{GH}", encoding="utf-8")
    (tmp_path / "gh").chmod(0o755)
    quoted = {"id": 1, "user": {"login": "reviewer"}, "body": "<!-- hardwon-report --> quoted"}
    (tmp_path / "comments.json").write_text(json.dumps([quoted]), encoding="utf-8")
    repo.lesson("twice", "Webhooks arrive twice.", files=["pay.py"])
    repo.lesson("closed", "Unknown users fail closed.", files=["auth.py"])
    environment = os.environ | {
        "PATH": os.pathsep.join([str(tmp_path), str(Path(HARDWON).parent), os.environ["PATH"]]),
        "BASE": repo.commit(),
        "NUMBER": "7",
        "GITHUB_REPOSITORY": "team/shop",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "RUNNER_TEMP": str(tmp_path),
    }
    steps = yaml.safe_load(WORKFLOW.read_bytes())["jobs"]["recall"]["steps"]
    script = "".join(step["run"] for step in steps if step.get("name") in ("Recall", "Comment"))

    def push():
        repo.commit()
        subprocess.run(["bash", "-ec", script], cwd=repo.root, env=environment, check=True)
        theirs, *ours = json.loads((tmp_path / "comments.json").read_bytes())
        assert theirs == quoted
        return ours

    repo.write("pay.py")
    [first] = push()
    assert "Webhooks arrive twice" in first["body"]
    assert len(json.loads((tmp_path / "lessons.sarif").read_bytes())["runs"][0]["results"]) == 1
    repo.write("auth.py")
    [second] = push()
    assert (second["id"], "fail closed" in second["body"]) == (first["id"], True)
    repo.git("rm", "pay.py", "auth.py")
    assert push() == []


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_pre_commit_hook_fails_on_a_conflict(repo):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    arguments = shlex.split(hook["entry"])[1:]
    repo.lesson("one", "Webhooks arrive twice, so handlers must be idempotent.")
    repo.run(*arguments)
    repo.lesson("two", "Webhooks arrive twice, so handlers must be idempotent.")
    repo.run(*arguments, code=1)
