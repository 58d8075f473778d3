"""`before`: a command that wants another one first, in this session and since the last edit."""

from collections.abc import Iterator, Mapping

from hardwon import InputError
from hardwon.plugin import Workspace
from hardwon_plugins.guards.kinds.command_pattern import CommandPattern, matching_commands
from hardwon_plugins.guards.kinds.shell import commands_in
from hardwon_plugins.guards.model import Breach, Command, Guard

name = "before"
keys: Mapping[str, type] = {"before": str, "run": str}


def validate(guard: Guard) -> None:
    if "run" not in guard.options:
        raise InputError("`before` needs `run`; name the command that must come first")
    keywords(guard)


def keywords(guard: Guard) -> list[list[str]]:
    return [CommandPattern(guard.options[key]).keywords for key in (name, "run")]


def check_command(guard: Guard, command: Command) -> Iterator[Breach]:
    found = next(matching_commands(guard, name, command.line, command.folder), None)
    if found is None or command.satisfied:
        return
    commands, first = commands_in(command.line, command.folder), guard.options["run"]
    if not any(map(CommandPattern(first).matches, commands[: commands.index(found)])):
        message = f"run `{first}` first, after the last edit and before `{guard.value}`"
        yield Breach(message, code=found.text)


def satisfied_by(guard: Guard, command: Command) -> bool:
    return any(map(CommandPattern(guard.options["run"]).matches, commands_in(command.line)))


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    return any(check_command(guard, Command(example)))
