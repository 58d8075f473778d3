"""Registers the local provider."""

from hardwon_local import LocalProvider


def hardwon_providers() -> list[type]:
    return [LocalProvider]
