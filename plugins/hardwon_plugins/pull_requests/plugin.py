"""Registers the `pull-request` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    pass


def hardwon_commands() -> list[object]:
    return [
        *cli.lazy_commands(
            "hardwon_plugins.pull_requests.commands", "pull-request", section="Review and upkeep"
        ),
    ]
