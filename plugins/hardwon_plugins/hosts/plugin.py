"""The commands that hosts run, and the one that sets them up."""

from collections.abc import Sequence

from hardwon import cli


def hardwon_commands() -> Sequence[object]:
    return [
        *cli.lazy_commands(__name__, "Agents", "commands: hook mcp"),
        *cli.lazy_commands(__name__, "Set-up", "setup_command: setup"),
    ]
