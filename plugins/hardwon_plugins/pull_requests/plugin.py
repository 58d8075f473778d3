"""Registers the `pull-request` command."""

from collections.abc import Sequence

from hardwon import cli


def hardwon_commands() -> Sequence[object]:
    return cli.lazy_commands(__name__, "Review and upkeep", "commands: pull-request")
