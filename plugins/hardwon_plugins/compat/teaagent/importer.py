"""Import teaAgent's files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon.plugin import Proposal, Signal
from hardwon_plugins.compat.teaagent import formats
from hardwon_plugins.compat.teaagent.provider import PERSONAL

_WHY = "Imported from teaAgent"


class TeaAgentImporter:
    name = "teaagent"
    description = "teaAgent's .teaagent folder"
    verbatim = True

    def understands(self, signal: Signal) -> float:
        # The folder's other files, such as logs of runs, hold no memory for another importer.
        return 0.95 if _reader_name(signal) else 0.6 if ".teaagent" in signal.path.parts else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        kind = _reader_name(signal)
        if kind and kind != "pinned":
            personal = signal.path.parent.as_posix().endswith(PERSONAL)
            for record in getattr(formats, kind)(signal.text, signal.name, signal.warn):
                yield Proposal(replace(record, tier="personal") if personal else record, _WHY)
        elif '"auto_invalidation"' in signal.head:
            signal.warn(
                f"{signal.name}: its auto_invalidation rules are not imported; "
                "write them under failures.rules in .hardwon/config.yml"
            )

    def pins(self, signal: Signal) -> list[str]:
        is_list = _reader_name(signal) == "pinned"
        return formats.pinned(signal.text, signal.name, signal.warn) if is_list else []


def _reader_name(signal: Signal) -> str | None:
    """Return the name of the function in `formats` that reads this input, or None."""
    head = signal.head.lstrip()
    if head.startswith(("{", "[")):
        keys = set(re.findall(r'(?<!\\)"(\w{1,20})"\s{0,8}:', head))
        if keys >= {"memory_id", "content", "created_at"}:
            return "catalog"
        if head[0] == "[" and keys >= {"error_type", "task_description"}:
            return "failure_cards"
        return "pinned" if head[0] == "[" and keys >= {"file_path", "pinned_at"} else None
    if re.search(formats.AUTO_SECTION, head[:1000]):
        return "auto_memory"
    return "team_notes" if re.search(formats.TEAM_ENTRY, head[:1000]) else None
