"""The hooks that a plugin may implement. `protocols.py` describes the objects that they return.

A plugin is a module that an entry point in the group `hardwon` names, with functions marked by
`hookimpl`. Hooks are called on every command, so import anything heavy where it is used. A plugin
that raises, exits, hangs or returns nonsense costs one warning. An unknown hook is ignored.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pluggy

from hardwon._plugins.protocols import GuardKind, Renderer, SignalLearner

if TYPE_CHECKING:
    import click

    from hardwon._plugins.leads import LeadSource

hookspec = pluggy.HookspecMarker("hardwon")
hookimpl = pluggy.HookimplMarker("hardwon")

# The attributes that every object from a hook must have.
REQUIRED_ATTRIBUTES = {
    "providers": ("name", "__call__"),
    "learners": ("name", "description", "understands", "learn"),
    "renderers": ("name", "render"),
    "guards": ("name", "keys", "validate", "try_example"),
    "leads": ("name", "leads"),
    "commands": ("name", "make_context", "invoke"),
}


@hookspec
def hardwon_providers() -> Iterable[type[Any]]:
    """Return MemoryProvider classes. The core calls `cls(workspace, settings)` on first use.

    A class may declare a pydantic model as `Settings`. It then gets its entry in the config as an
    instance of that model, and otherwise None. A `timeout` field there gets the deadline. All
    calls to a configured provider come from one thread.
    """


@hookspec
def hardwon_learners() -> Iterable[SignalLearner]:
    """Return learners. Called by `learn` and `import`."""


@hookspec
def hardwon_leads() -> Iterable[LeadSource]:
    """Return sources of leads. Called by `leads`, and when an agent asks for the next lead."""


@hookspec
def hardwon_renderers() -> Iterable[Renderer]:
    """Return renderers. Each one's name becomes a value of `--format`."""


@hookspec
def hardwon_commands() -> Iterable[click.Command]:
    """Return click commands. Called for `--help`, and for a name that no built-in command has.

    `hardwon.cli.command` makes one with the shared options. A command runs on the main thread,
    with no deadline. It cannot take the name of a built-in one.
    """


@hookspec
def hardwon_guards() -> Iterable[GuardKind]:
    """Return kinds of guard. Each one's name becomes a key that a lesson's guards may use."""
    raise NotImplementedError
