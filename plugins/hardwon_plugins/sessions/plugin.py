"""The commands for sessions, pins and team notes."""

from collections.abc import Sequence

from hardwon import cli


def hardwon_commands() -> Sequence[object]:
    return cli.lazy_commands(__name__, "Agents", "commands: context pin team")
