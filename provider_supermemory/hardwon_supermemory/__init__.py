"""Supermemory as a memory provider for hardwon."""

from hardwon.plugin import hookimpl
from hardwon_supermemory._provider import SupermemoryProvider

__all__ = ["SupermemoryProvider", "hardwon_providers"]


@hookimpl
def hardwon_providers() -> list[type]:
    return [SupermemoryProvider]
