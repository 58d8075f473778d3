"""The commands that hosts run, and the one that sets them up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    pass


def hardwon_commands() -> list[object]:
    return [
        *cli.lazy_commands("hardwon_plugins.hosts.commands", "hook mcp", section="Agents"),
        *cli.lazy_commands("hardwon_plugins.hosts.setup_command", "setup", section="Set-up"),
    ]
