"""The `conflicts` command."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from hardwon import Record
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count
from hardwon_plugins.renderers.items import brief, more_notice

if TYPE_CHECKING:
    from hardwon_plugins.upkeep.conflicts import Conflict

_MAX_SHOWN = 10


@command("conflicts", examples="hardwon conflicts\nhardwon conflicts --check")
@click.option("--check", is_flag=True, help="Exit with 1 for a conflict or an unreadable record.")
@click.option("--strict", is_flag=True, help="Like --check, but also fail for likely opposites.")
@click.option("--resolve", is_flag=True, help="Settle git conflicts where both sides agree.")
def conflicts(shell: Shell, check: bool, strict: bool, resolve: bool) -> None:
    """Find lessons that repeat or contradict each other.

    It looks at proposals and active lessons, and changes nothing without --resolve.
    Opposites are guessed from the wording, so they do not fail --check.
    """
    resolved = shell.memory.resolve_merges() if resolve else []
    unreadable = shell.memory.unreadable()
    found = shell.memory.conflicts()
    records = {record.id: record for record in shell.memory.kernel.records()} if found else {}
    data = {
        "conflicts": [conflict.to_json() for conflict in found],
        "resolved": [record.id for record in resolved],
        "unreadable": unreadable,
    }
    summary = f"Found {count(len(found), 'conflict')}." if found else "No conflicts."
    summary += unreadable_notice(unreadable)
    hint = "Resolve one with `hardwon reject`, `supersede` or `revoke`, and an id." if found else ""
    if resolved:
        summary = f"Merged both sides of {count(len(resolved), 'record')}. {summary}"
        hint = f"Run `git add .hardwon`, and finish the merge. {hint}".strip()
    items = [*map(brief, resolved), *(_item(each, records) for each in found)]
    shell.emit(Report("conflicts", data, summary, items, hint))
    certain = any(conflict.kind != "opposite" for conflict in found)
    if (check and certain) or (strict and found) or ((check or strict or resolve) and unreadable):
        click.get_current_context().exit(1)


def unreadable_notice(problems: list[str]) -> str:
    """Return the sentence that a check adds to its summary for the files that it cannot read."""
    return f" {count(len(problems), 'file')} must be fixed: see the warnings." if problems else ""


def _item(conflict: "Conflict", records: Mapping[str, Record]) -> Item:
    shown = [brief(records[id]) for id in conflict.ids[:_MAX_SHOWN] if id in records]
    lines = [f"{item.title}  [{item.label}]" for item in shown]
    if more := len(conflict.ids) - len(shown):
        lines.append(more_notice(more))
    return Item(f"{conflict.reason.capitalize()}.", conflict.kind, lines)
