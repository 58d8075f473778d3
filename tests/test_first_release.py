"""The two promises: programs written against the first release work, and its stores open.

Nothing under tests/fixtures/0.1 may change. A later release adds a folder of its own.
"""

import json

from support import PROJECT
from support.releases import restore, surface, within

RELEASED = PROJECT / "tests/fixtures/0.1"


def test_every_released_name_argument_and_flag_is_still_there():
    released = set((RELEASED / "surface.txt").read_text("utf-8").splitlines())
    assert sorted(released - surface()) == []


def test_a_store_of_the_first_release_opens_whole(repo, home):
    restore(RELEASED, repo, home)
    for command, released in json.loads((RELEASED / "answers.json").read_bytes()).items():
        assert within(released, repo.json(*command.split())), command
