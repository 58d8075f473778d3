"""The commands for sessions, pins and team notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    pass


def hardwon_commands() -> list[object]:
    return [
        *cli.lazy_commands(
            "hardwon_plugins.sessions.commands", "context pin team", section="Agents"
        ),
    ]
