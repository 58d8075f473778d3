"""The kernel's own commands. Each one's module is imported only when the command is used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    pass


def hardwon_commands() -> list[object]:
    return [
        *cli.lazy_commands("hardwon_plugins.commands.recall", "recall", section="Every day"),
        *cli.lazy_commands("hardwon_plugins.commands.records", "remember", section="Every day"),
        *cli.lazy_commands(
            "hardwon_plugins.commands.records", "list show forget", section="Records"
        ),
        *cli.lazy_commands("hardwon_plugins.commands.muting", "mute unmute", section="Records"),
        *cli.lazy_commands(
            "hardwon_plugins.commands.steps",
            "approve reject supersede expire revoke promote quarantine",
            section="Review and upkeep",
        ),
        *cli.lazy_commands("hardwon_plugins.commands.init", "init", section="Set-up"),
        *cli.lazy_commands("hardwon_plugins.commands.index", "index", section="Set-up"),
        *cli.lazy_commands("hardwon_plugins.commands.doctor", "doctor", section="Set-up"),
    ]
