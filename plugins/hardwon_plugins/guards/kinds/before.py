"""`before`: a command that wants another one first, in this session and since the last edit."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from hardwon import InputError
from hardwon.plugin import Workspace
from hardwon_plugins.guards.kinds.command_pattern import CommandPattern, matching_commands
from hardwon_plugins.guards.kinds.command_place import in_scope, other_repository
from hardwon_plugins.guards.kinds.programs import script_of, started_by
from hardwon_plugins.guards.kinds.shell import SimpleCommand, commands_in
from hardwon_plugins.guards.model import Breach, Command, Guard

name = "before"
keys = {"before": str, "run": str, "branch": list}

# With these flags a program exits with 0 without having done its work.
_DRY_RUN = (
    r"\S+ (?:-h|--(?:version|dry-?run|just-print|recon|co|collect-?only|no-run|exit-zero|fixtures"
    r"|setup-(?:only|plan)|list(?:-?[tT]ests)?|ignore-errors))|make -[nqtiv]|just -[nl]|task -[nl]"
    r"|gradlew? -m|go -(?:n|c|list)|mvn -D(?:skipTests|maven.test.skip)"
)
# Any other command may edit a file, so what ran before it no longer counts.
_LEAVES_FILES = (
    r"(?:cd|pushd|popd|pwd|ls|cat|head|tail|grep|rg|wc|cut|tr|diff|jq|echo|printf|true|false|:|date"
    r"|sleep|set|exit|which|mkdir|sort|uniq|find|sed|nvm|(?:source|\.) \S*activate"
    r"|gh (?:pr|issue|run) (?!checkout|download)\w+|\w+-location"
    r"|git (?:add|commit|push|status|diff|log|show|fetch|tag|branch|remote|rev-parse|ls-files)"
    r"|(?!git|rm|mv|cp|perl|touch)(?:\S+ (?:run )?)?[\w:.-]*(?:tests?|lint|check|vet|clippy)"
    r"(?:\.sh)?|mypy|pyright|tsc|jest|rspec|tox|flake8)(?: .*)?"
)
_REWRITES = (
    r"\S+ (?:--(?:fix|write|update|snapshot-update|in-place).*|fmt|format)|sed -i|find -delete"
)


def validate(guard: Guard) -> None:
    if "run" not in guard.options:
        raise InputError("`before` needs `run`; name what must come first, as with --run-first")
    keywords(guard)


def keywords(guard: Guard) -> list[list[str]]:
    return [CommandPattern(guard.options[key]).keywords for key in (name, "run")]


def check_command(guard: Guard, command: Command) -> Iterator[Breach]:
    commands = commands_in(command.line, command.folder)
    for position, found in matching_commands(guard, command):
        if remedy := _unproved(guard, command, commands[: position + 1]):
            first = f"run `{guard.options['run']}` first, after the last edit"
            yield Breach(f"{first} and before `{guard.value}`; {remedy}", code=found.text)
            return


def satisfied_by(guard: Guard, command: Command) -> bool:
    return not _unproved(guard, command, commands_in(command.line, command.folder))


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    return any(check_command(guard, Command(example)))


def _unproved(guard: Guard, line: Command, commands: Sequence[SimpleCommand]) -> str:
    """Return a remedy, unless the required command has surely passed when the last one starts."""
    required = CommandPattern(guard.options["run"])
    for position, each in reversed(list(enumerate(commands[:-1]))):
        if required.matches(each) and not other_repository(line, each):
            flags = each.parsed.flags - required.flags
            is_dry = any(re.fullmatch(_DRY_RUN, f"{each.program} {flag}") for flag in flags)
            if commands[-1].proved >> position & 1 and not is_dry and in_scope(guard, line, each):
                return ""
        elif _may_edit(guard, line, each):
            return f"`{each.program}` may edit a file, so it cannot come between them"
    unseen = "it must be seen to pass, so run it alone or before `&&`, unpiped"
    return "" if line.satisfied else unseen


def _may_edit(guard: Guard, line: Command, command: SimpleCommand) -> bool:
    program, texts = command.program, [word.text for word in command.arguments]
    flags, words, _ = command.parsed
    if program in (">", "tee"):
        paths = (posixpath.normpath(posixpath.join(command.folder, text)) for text, _ in words)
        return any(_is_in_scope(guard, line.workspace, path) for path in paths)
    if script_of(program, texts, command.stdin) or started_by(program, texts):
        return False  # The commands that it starts are judged themselves.
    plain = [text for text, _ in words]
    only_branches = plain in (["checkout"], ["switch"]) and flags & {"-b", "-c"}
    if only_branches or "--check" in flags:
        return False
    rewrites = any(re.fullmatch(_REWRITES, f"{program} {each}") for each in (*flags, *plain))
    return rewrites or not re.fullmatch(_LEAVES_FILES, " ".join([program, *plain]), re.DOTALL)


def _is_in_scope(guard: Guard, workspace: Workspace | None, path: str) -> bool:
    if workspace:
        path = workspace.relative(workspace.root / path) or "/"
    return not path.startswith("/") and ("$" in path or guard.covers(path))
