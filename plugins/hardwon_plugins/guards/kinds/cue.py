"""`cue`: a regular expression for the code that should bring a lesson to mind."""

from collections.abc import Iterator, Mapping

from hardwon.plugin import Change, Workspace
from hardwon_plugins.guards.kinds import forbid
from hardwon_plugins.guards.model import Breach, Guard

name = "cue"
keys: Mapping[str, type] = {"cue": str}
validate = forbid.validate


def check_change(guard: Guard, change: Change) -> Iterator[Breach]:
    for found in forbid.check_change(_as_forbid(guard), change):
        yield found._replace(message="a lesson is about code like this")


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    return forbid.try_example(_as_forbid(guard), example, workspace)


def _as_forbid(guard: Guard) -> Guard:
    options = {**guard.options, "forbid": guard.value}
    return Guard("forbid", options, guard.lesson, guard.scope, seconds_left=guard.seconds_left)
