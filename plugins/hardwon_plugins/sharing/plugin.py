"""The hooks that bring in lessons from other repositories and from external providers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from hardwon import cli
from hardwon.kernel import replace
from hardwon_plugins import sharing

if TYPE_CHECKING:
    from hardwon import Recall, Record
    from hardwon.kernel import Kernel
    from hardwon.plugin import Diagnosis, Query, Warn


def hardwon_providers() -> list[type]:
    from hardwon_plugins.sharing.copies import CopiesProvider

    return [CopiesProvider]


def hardwon_extra_hits(
    kernel: Kernel, recall: Recall, query: Query, sources: Collection[str], warn: Warn
) -> Recall:
    found = sharing.Extensions(kernel).search(query, warn) if "external" in sources else ()
    if _has_snapshots(kernel):
        answered = {hit.record.provider for hit in found}
        kept = sharing.Snapshots(kernel, warn).hits(query)
        found = (*found, *(hit for hit in kept if hit.record.provider not in answered))
    return replace(recall, external=(*recall.external, *found))


def hardwon_session_hits(
    kernel: Kernel, recall: Recall, query: Query, session: str, sent: Collection[str], edited: bool
) -> Recall | None:
    if not _has_snapshots(kernel):
        return None
    found = sharing.Snapshots(kernel, kernel.warn).worth_sending(query, sent)
    return replace(recall, hits=(*recall.hits, *found))


def hardwon_find_record(kernel: Kernel, id: str) -> Record | None:
    if not _has_snapshots(kernel):
        return None
    found = sharing.Snapshots(kernel, kernel.warn).starting_with(id)
    return found[0] if len(found) == 1 or (found and found[0].id == id) else None


def hardwon_diagnose(kernel: Kernel) -> Iterable[Diagnosis]:
    return list(sharing.diagnose_sharing(kernel))


def hardwon_commands() -> Sequence[object]:
    return [
        *cli.lazy_commands(__name__, "Records", "commands: update"),
        *cli.lazy_commands(__name__, "Set-up", "providers.commands: plugins trust sync"),
    ]


def _has_snapshots(kernel: Kernel) -> bool:
    return any(entry.shared for entry in kernel.registry.last_config.providers)
