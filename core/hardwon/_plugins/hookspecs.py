"""The hooks that a plugin may implement. `protocols.py` describes the objects that they return.

A plugin is a module that an entry point in the group `hardwon` names, with functions marked by
`hookimpl`. Hooks are called on every command, so import anything heavy where it is used. A plugin
that raises, exits, hangs or returns nonsense costs one warning. An unknown hook is ignored.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    import click

    from hardwon._base.errors import Warn
    from hardwon._change.model import Change
    from hardwon._model.findings import Violation
    from hardwon._model.record import Record
    from hardwon._model.report import Diagnosis
    from hardwon._model.results import Freshness, Query, Recall
    from hardwon._plugins.protocols import Renderer, SignalLearner

hookspec = pluggy.HookspecMarker("hardwon")
hookimpl = pluggy.HookimplMarker("hardwon")


class _Unmarked(pluggy.PluginManager):
    """Takes every function named `hardwon_*` as a hook, so that its module needs no pluggy."""

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        return {} if name.startswith("hardwon_") and callable(getattr(plugin, name)) else None


def new_manager(*, marked: bool) -> pluggy.PluginManager:
    """Return a manager for one plugin, whose hooks are `marked` by `hookimpl` or known by name."""
    manager = (pluggy.PluginManager if marked else _Unmarked)("hardwon")
    manager.add_hookspecs(sys.modules[__name__])
    return manager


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
def hardwon_leads() -> Iterable[object]:
    """Return LeadSource objects. Called by `leads`, and when an agent asks for the next lead."""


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
def hardwon_guards() -> Iterable[object]:
    """Return GuardKind objects. Each one's name becomes a key that a lesson's guards may use."""


@hookspec
def hardwon_tools() -> Iterable[object]:
    """Return AgentTool objects, which join `Memory.tools()` and the MCP server's tools."""


# Events. Each is given the `hardwon.kernel.Kernel`, and may return None to change nothing.


@hookspec
def hardwon_fill_record(kernel: Any, values: dict[str, Any]) -> dict[str, Any] | None:
    """Return the values that were given to `remember`, with any defaults added."""


@hookspec
def hardwon_judge_failure(kernel: Any, card: Record) -> tuple[str, str] | None:
    """Return `invalidate`, `block` or `warn` for a failure card, and the reason."""


@hookspec
def hardwon_validate_record(kernel: Any, record: Record) -> None:
    """Raise InputError to refuse a record that is new, or whose guards were edited."""


@hookspec
def hardwon_prepare_record(kernel: Any, record: Record, warn: Warn) -> Record | None:
    """Return the record as it should be stored. Called for every write, under the lock."""


@hookspec
def hardwon_record_saved(kernel: Any, record: Record) -> None:
    """Called after `remember` or `edit`."""


@hookspec
def hardwon_record_indexed(kernel: Any, record: Record, warn: Warn) -> None:
    """Called as a stored record is indexed. Its warnings are repeated until its file changes."""


@hookspec
def hardwon_find_record(kernel: Any, id: str) -> Record | None:
    """Return a record that is kept outside the index, by its id or the start of that."""


@hookspec
def hardwon_freshness(kernel: Any, record: Record) -> Freshness | None:
    """Return whether the code that a hit is about is still there. The first answer counts."""


@hookspec
def hardwon_outdated(kernel: Any, index: Any) -> Mapping[str, str] | None:
    """Map the ids of lessons that recall must not send to the reason. Their guards still hold."""


@hookspec
def hardwon_former_names(kernel: Any, files: Sequence[str]) -> Mapping[str, str] | None:
    """Map each earlier name of these files to today's. Called as a recall or a turn starts."""


@hookspec
def hardwon_extra_hits(
    kernel: Any, recall: Recall, query: Query, sources: Collection[str], warn: Warn
) -> Recall | None:
    """Return the recall with more hits. `sources` holds `history` and `external`, if asked for."""


@hookspec
def hardwon_place_hits(kernel: Any, recall: Recall, query: Query) -> Recall | None:
    """Return the recall of a diff with each hit tied to a changed line."""


@hookspec
def hardwon_session_hits(
    kernel: Any, recall: Recall, query: Query, session: str, sent: Collection[str], edited: bool
) -> Recall | None:
    """Return what a session is about to be sent unasked, with more hits. `sent` holds ids."""


@hookspec
def hardwon_detect_change(kernel: Any, change: Change, warn: Warn) -> Iterable[Violation] | None:
    """Return findings that need no guard. Called by `check`, and at the end of an agent's turn."""


@hookspec
def hardwon_end_of_turn(kernel: Any, change: Change, session: str) -> str | None:
    """Return what to tell an agent before it finishes, about the files that its session changed."""


@hookspec
def hardwon_diagnose(kernel: Any) -> Iterable[Diagnosis] | None:
    """Return the results of checks, for `doctor`."""
