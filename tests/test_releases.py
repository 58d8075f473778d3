"""The two promises: what a release's manual showed keeps working, and its stores open whole.

`released_names.txt` lists each command and flag, and each Python name that a page or an example
shows, with its arguments. The stores under `fixtures` never change, and their `answers.json`
holds the JSON keys.
"""

import io
import json
import os
import shlex
import subprocess
import sys
import tarfile

import pytest

from support import PROJECT
from support.releases import restore, surface, within

COMMITS = {"0.1": "e62ae06", "0.2": "308d664"}


def test_every_name_argument_and_flag_that_a_manual_showed_is_still_there():
    released = set((PROJECT / "tests/released_names.txt").read_text("utf-8").splitlines())
    assert sorted(released - surface()) == []


@pytest.mark.parametrize("release", [*COMMITS, "0.3"])
def test_the_store_of_a_release_opens_whole(repo, home, release):
    restore(frozen := PROJECT / "tests/fixtures" / release, repo, home)
    for command, released in json.loads((frozen / "answers.json").read_bytes()).items():
        blocks = any(each["action"] == "block" for each in released.get("findings", ()))
        assert within(released, repo.json(*shlex.split(command), code=int(blocks))), command


@pytest.mark.parametrize("release", COMMITS)
def test_the_examples_of_a_release_run(repo, tmp_path, release):
    archive = ["git", "-c", "safe.directory=*", "archive", COMMITS[release], "docs/examples"]
    packed = subprocess.run(archive, cwd=PROJECT, capture_output=True)
    if packed.returncode:
        pytest.skip(f"this copy of the project lacks the commit of release {release}")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(tmp_path)
    examples = tmp_path / "docs/examples"
    plugin = examples / "hardwon-example"
    for arguments in (
        [examples / "demo.py"],
        [examples / "agent_loop.py"],
        ["-m", "pytest", "-q", "-p", "no:cacheprovider", plugin / "tests"],
    ):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=repo.root,
            env=os.environ | {"PYTHONPATH": str(plugin)},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
