"""The two promises, for release 0.2. Nothing under tests/fixtures/0.2 may change."""

import json
import shlex

from support import PROJECT
from support.releases import restore, surface, within

RELEASED = PROJECT / "tests/fixtures/0.2"


def test_every_released_name_argument_and_flag_is_still_there():
    released = set((RELEASED / "surface.txt").read_text("utf-8").splitlines())
    assert sorted(released - surface()) == []


def test_its_guards_copies_drafts_mutes_and_reports_open_whole(repo, home):
    restore(RELEASED, repo, home)
    for command, released in json.loads((RELEASED / "answers.json").read_bytes()).items():
        blocks = any(each["action"] == "block" for each in released.get("findings", ()))
        assert within(released, repo.json(*shlex.split(command), code=int(blocks))), command
