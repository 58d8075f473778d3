"""The `conflicts` command."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from hardwon import Record
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count
from hardwon_plugins.commands.items import brief, more_notice

if TYPE_CHECKING:
    from hardwon.results import Conflict

_MAX_SHOWN = 10


@command("conflicts", examples="hardwon conflicts\nhardwon conflicts --check")
@click.option("--check", is_flag=True, help="Exit with 1 if there are conflicts.")
def conflicts(shell: Shell, check: bool) -> None:
    """Find lessons that repeat or contradict each other.

    It looks at proposals and active lessons, and changes nothing.
    """
    found = shell.memory.conflicts()
    records = {record.id: record for record in shell.memory.list()} if found else {}
    data = {"conflicts": [conflict.to_json() for conflict in found]}
    summary = f"Found {count(len(found), 'conflict')}." if found else "No conflicts."
    hint = "Resolve one with `hardwon reject`, `supersede` or `revoke`, and an id." if found else ""
    shell.emit(Report("conflicts", data, summary, [_item(each, records) for each in found], hint))
    if check and found:
        click.get_current_context().exit(1)


def _item(conflict: "Conflict", records: Mapping[str, Record]) -> Item:
    shown = [brief(records[id]) for id in conflict.ids[:_MAX_SHOWN] if id in records]
    lines = [f"{item.title}  [{item.label}]" for item in shown]
    if more := len(conflict.ids) - len(shown):
        lines.append(more_notice(more))
    return Item(f"{conflict.reason.capitalize()}.", conflict.kind, lines)
