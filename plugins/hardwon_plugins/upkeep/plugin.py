"""The hooks of the upkeep feature."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hardwon import cli
from hardwon_plugins import upkeep

if TYPE_CHECKING:
    from hardwon import Record
    from hardwon.kernel import Kernel
    from hardwon.plugin import AgentTool


def hardwon_record_saved(kernel: Kernel, record: Record) -> None:
    for similar in upkeep.similar_lessons(kernel, record):
        kernel.warn(similar.warning)


def hardwon_tools() -> Iterable[AgentTool]:
    from hardwon_plugins.upkeep.tools import TOOLS

    return TOOLS


def hardwon_commands() -> Sequence[object]:
    return [
        *cli.lazy_commands(__name__, "Every day", "review: review"),
        *cli.lazy_commands(__name__, "Review and upkeep", "commands: conflicts verify"),
    ]
