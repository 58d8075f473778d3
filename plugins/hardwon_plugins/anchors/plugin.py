"""The hooks by which anchors join writes and recalls."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hardwon_plugins import anchors
from hardwon_plugins.anchors.checker import Checker

if TYPE_CHECKING:
    from hardwon import Recall, Record
    from hardwon.kernel import Freshness, Kernel
    from hardwon.plugin import Query, Warn


def hardwon_prepare_record(kernel: Kernel, record: Record, warn: Warn) -> Record:
    return kernel.part(Checker).with_fingerprints(record, warn)


def hardwon_freshness(kernel: Kernel, record: Record) -> Freshness:
    return kernel.part(Checker).freshness(record)


def hardwon_former_names(kernel: Kernel, files: Sequence[str]) -> Mapping[str, str]:
    return kernel.part(Checker).former_names(files)


def hardwon_place_hits(kernel: Kernel, recall: Recall, query: Query) -> Recall:
    diff = recall.subject and recall.subject.diff
    base = diff if isinstance(diff, str) else None
    return anchors.with_places(recall, query, kernel.part(Checker), base)


def hardwon_fill_record(kernel: Kernel, values: dict[str, Any]) -> dict[str, Any] | None:
    is_card = str(values["type"]).strip().lower() == "failure"
    return values | anchors.failure_defaults(kernel, values) if is_card else None


def hardwon_judge_failure(kernel: Kernel, card: Record) -> tuple[str, str] | None:
    return anchors.judge_failure(card, kernel)
