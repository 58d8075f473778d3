"""Registers the built-in kinds of guard."""

from hardwon.plugin import GuardKind, hookimpl


@hookimpl
def hardwon_guards() -> list[GuardKind]:
    from hardwon_plugins.guards import before, command, forbid, protect, together

    return [forbid, together, protect, command, before]
