"""Registers the local provider."""

from hardwon.plugin import hookimpl
from hardwon_local import LocalProvider


@hookimpl
def hardwon_providers() -> list[type]:
    return [LocalProvider]
