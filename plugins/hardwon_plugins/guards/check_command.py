"""The `check` command."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from hardwon.cli import Shell, command, diff_option
from hardwon.plugin import Item, Report, Violation, count, shorten
from hardwon_plugins.guards.pre_commit import range_to_check
from hardwon_plugins.guards.quoting import place_of
from hardwon_plugins.renderers.findings import Findings, grouped, how_to_waive, reason
from hardwon_plugins.renderers.items import more_notice

if TYPE_CHECKING:
    from hardwon.results import Checked

_MAX_SHOWN = 50


@command(
    "check",
    writes=False,
    examples="""
    hardwon check
    hardwon check --diff origin/main --format sarif
    hardwon check --command "git push --force"
    """,
)
@diff_option(
    "Check everything since the merge base with BASE, by the guards at BASE. A...B ends at B."
)
@click.option("--staged", is_flag=True, help="Check only what is staged.")
@click.option(
    "--command", "line", metavar="LINE", help="Check this shell line, without running it."
)
@click.option("--strict", is_flag=True, help="Exit 1 for a warning too, or if anything is skipped.")
@click.option("--from", "ref", metavar="REF", help="Take the guards from this git ref.")
def check(
    shell: Shell, diff: bool | str, staged: bool, line: str | None, strict: bool, ref: str | None
) -> None:
    """Check a change against the guards, and for undone fixes.

    By default it checks all that is uncommitted. It exits 1 if a finding blocks.

    `check` judges your change, `prove` judges a guard, and `verify` finds outdated lessons.
    """
    since = ""
    if staged and not (diff or line) and (wider := range_to_check(shell.memory.workspace)):
        diff, staged, since = wider, False, f" Checked with --diff {wider}."
    checked = shell.memory.check(diff=diff, staged=staged, command=line, from_ref=ref)
    data = Findings(checked, branch=isinstance(diff, str))
    items = list(_finding_items(data))
    shell.emit(Report("check", data, _summary(checked) + since, items, "", (*checked.warnings,)))
    if checked.fails(strict=strict):
        click.get_current_context().exit(1)


def _summary(checked: "Checked") -> str:
    blocking = sum(each.action == "block" for each in checked.findings)
    parts = [f"{count(len(checked.findings), 'finding')}" if checked.findings else "No findings"]
    parts += [f"{blocking:,} blocking"] if blocking else []
    reminded = len({each.id for each in checked.reminders})
    parts += [count(reminded, "reminder")] if reminded else []
    parts += [f"{len(checked.waived):,} waived"] if checked.waived else []
    parts += [f"{len(checked.skipped):,} not checked"] if checked.skipped else []
    guards = "" if checked.findings else f" ({count(checked.guards, 'guard')} in force)"
    return f"{', '.join(parts)}{guards}."


def _finding_items(data: Findings) -> Iterator[Item]:
    """Yield one item for each lesson or commit, with all of its places."""
    groups = grouped(data.checked.findings)
    for found in groups[:_MAX_SHOWN]:
        first = found[0]
        body = "" if first.body.strip() == first.title else shorten(first.body, 600)
        lines = [row for each in found[:_MAX_SHOWN] for row in _place_lines(each)]
        lines += [f"… and {len(found) - _MAX_SHOWN:,} more"] if len(found) > _MAX_SHOWN else []
        facts = {"from": first.source, "waive": how_to_waive(first, data.branch)}
        lines += [body] if body else []
        lines += [f"{name + ':':6} {value}" for name, value in facts.items() if value]
        labels = [first.action, first.kind]
        if first.advisory:
            labels.append("agent-written")
        yield Item(first.title, ", ".join(labels), lines)
    if len(groups) > _MAX_SHOWN:
        yield Item(more_notice(len(groups) - _MAX_SHOWN))
    for first, *others in data.reminders:
        lines = [f"{place_of(each)}{each.code}" for each in (first, *others[:2])]
        yield Item(first.title, "reminder", [*lines, *filter(None, [shorten(reason(first), 600)])])
    if more := data.more_reminders:
        yield Item(f"… and {count(more, 'more reminder')}; --format json shows all")
    if waived := data.checked.waived:
        rows = [f"{place_of(each)}{each.id} ({each.waiver})" for each in waived]
        yield Item("Waived", lines=rows)


def _place_lines(found: Violation) -> list[str]:
    return [place_of(found) + found.message, *([f"    {found.code}"] if found.code else [])]
