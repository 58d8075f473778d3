"""`command`: a shell command that is not to be run."""

from collections.abc import Iterator

from hardwon.plugin import Workspace
from hardwon_plugins.guards.kinds.command_pattern import CommandPattern, matching_commands
from hardwon_plugins.guards.model import Breach, Command, Guard

name = "command"
keys = {"command": str, "instead": str, "branch": list}
miss_hint = "A command passes under the wrapper that `instead` begins with, such as `uv run`"


def validate(guard: Guard) -> None:
    CommandPattern(guard.value)


def keywords(guard: Guard) -> list[list[str]]:
    pattern = CommandPattern(guard.value)
    return [[*pattern.keywords, sign] for sign in pattern.flag_signs]


def check_command(guard: Guard, command: Command) -> Iterator[Breach]:
    instead = guard.options.get("instead", "")
    for _, found in matching_commands(guard, command):
        # With `instead: uv run pytest`, the pytest that uv starts is what the lesson asks for.
        if found.outer and instead.split()[:2] == found.outer.text.split()[:2]:
            continue
        where = f" on {' or '.join(guard.options['branch'])}" if "branch" in guard.options else ""
        yield Breach(f"do not run `{guard.value}`{where}{guard.advice}", code=found.text)
        return


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    return any(check_command(guard, Command(example)))
