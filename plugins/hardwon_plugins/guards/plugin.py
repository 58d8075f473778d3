"""The hooks of the guards feature."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hardwon import cli
from hardwon_plugins import guards

if TYPE_CHECKING:
    from hardwon import Record
    from hardwon.kernel import Kernel
    from hardwon.plugin import Diagnosis, Warn
    from hardwon_plugins.guards.model import GuardKind


def hardwon_guards() -> list[GuardKind]:
    from hardwon_plugins.guards.kinds import before, command, protect, together
    from hardwon_plugins.guards.kinds.cue import Cue
    from hardwon_plugins.guards.kinds.forbid import Forbid
    from hardwon_plugins.guards.kinds.match import Match
    from hardwon_plugins.guards.kinds.require import Require

    return [Cue, Forbid, Require, Match, together, protect, command, before]


def hardwon_validate_record(kernel: Kernel, record: Record) -> None:
    if record.guards:
        guards.validate_guards(kernel, record)


def hardwon_record_indexed(kernel: Kernel, record: Record, warn: Warn) -> None:
    if record.guards:
        guards.report_broken_guards(kernel, record, warn)


def hardwon_diagnose(kernel: Kernel) -> Iterable[Diagnosis]:
    return list(guards.diagnose_guards(kernel))


def hardwon_commands() -> Sequence[object]:
    return [
        *cli.lazy_commands(__name__, "Every day", "check_command: check"),
        *cli.lazy_commands(__name__, "Review and upkeep", "commands: guard prove"),
    ]
