"""The importer for a fact folder of Reasonix or Claude Code."""

import re
from collections.abc import Iterator

from hardwon.plugin import Proposal, Signal
from hardwon_plugins.compat.reasonix.provider import INDEX, is_fact_file, read_fact

_ARCHIVE_FOLDERS = {".archive", ".revisions"}


class FactsImporter:
    name = "facts"
    description = "a fact folder of Reasonix or Claude Code"
    verbatim = True

    def understands(self, signal: Signal) -> float:
        if _is_archived(signal):
            return 0.9  # Claim old versions, so that no other importer takes them.
        start = signal.head.lstrip()[:4000]
        keys = re.findall(r"(?im)^(name|description) ?:", start) if start[:3] == "---" else []
        indexed = is_fact_file(signal.path.name) and (signal.path.parent / INDEX).is_file()
        return 0.8 if len(keys) > 1 else 0.4 if indexed else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        if not _is_archived(signal):
            for fact in read_fact(signal.text, signal.path, signal.name, signal.warn):
                yield Proposal(fact, "Imported from a fact folder")


def _is_archived(signal: Signal) -> bool:
    return not _ARCHIVE_FOLDERS.isdisjoint(signal.path.parts[-3:-1])
