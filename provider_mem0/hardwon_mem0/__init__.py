"""Mem0 as a memory provider for hardwon."""

from hardwon.plugin import hookimpl
from hardwon_mem0._provider import Mem0Provider

__all__ = ["Mem0Provider", "hardwon_providers"]


@hookimpl
def hardwon_providers() -> list[type]:
    return [Mem0Provider]
