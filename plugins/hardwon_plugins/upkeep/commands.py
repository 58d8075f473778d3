"""The `verify` and `conflicts` commands."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from hardwon import Record, UsageError
from hardwon.cli import Shell, command, diff_option
from hardwon.plugin import Item, Report, count
from hardwon_plugins.renderers.items import brief, more_notice
from hardwon_plugins.rule_files.report import with_rule_files

if TYPE_CHECKING:
    from hardwon_plugins.upkeep.conflicts import Conflict
    from hardwon_plugins.upkeep.verify import Verdict

_MAX_SHOWN = 10
_WORST_FIRST = ("gone", "changed", "moved", "fresh")


@command(
    "verify",
    examples="""
    hardwon verify --check --diff origin/main
    hardwon verify --instructions --check
    hardwon verify --update
    hardwon verify --confirm webhooks-arrive --reason "Only the logging changed."
    """,
)
@diff_option("Only what this change made stale: since HEAD, or since the merge base with BASE.")
@click.option("--check", is_flag=True, help="Exit 1 if a lesson is stale or cannot be read.")
@click.option("--instructions", is_flag=True, help="Also check what rule files name.")
@click.option("--update", is_flag=True, help="Follow moves; add missing fingerprints.")
@click.option("--confirm", "ids", multiple=True, metavar="ID", help="Mark a lesson as true.")
@click.option("--actor", metavar="NAME", help="Who confirms. Git's user by default.")
@click.option("--reason", default="", help="Why it is still true.")
def verify(
    shell: Shell,
    diff: bool | str,
    check: bool,
    update: bool,
    instructions: bool,
    ids: tuple[str, ...],
    **details: Any,
) -> None:
    """Find lessons whose code has moved, changed or gone.

    It judges the lessons. To judge a change by their guards, use `check`.
    """
    if ids and (diff or check or update or instructions):
        raise UsageError(
            "--confirm takes no other action; run --diff, --check or --update after it"
        )
    if ids:
        _confirm(shell, ids, **details)
        return
    if any(details.values()):
        raise UsageError("--actor and --reason belong to --confirm ID")
    verdicts = shell.memory.verify(diff=diff, update=update)
    ordered = sorted(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.freshness))
    items = [
        Item(f"{verdict.id}  {verdict.record.title}", verdict.freshness, lines)
        for verdict in ordered
        if (lines := findings(verdict))
    ]
    unreadable = shell.memory.unreadable()
    data = {"records": [verdict.to_json() for verdict in verdicts], "unreadable": unreadable}
    summary = _summary(verdicts, diff) + _unreadable_notice(unreadable)
    report = Report("verify", data, summary, items, _hint(verdicts, update))
    failed = bool(unreadable) or any(verdict.stale for verdict in verdicts)
    if instructions:
        checked = shell.memory.verify_instructions()
        report = with_rule_files(report, checked)
        failed |= bool(checked.findings) or any(verdict.source_stale for verdict in verdicts)
    shell.emit(report)
    if check and failed:
        click.get_current_context().exit(1)


def findings(verdict: "Verdict") -> list[str]:
    """Return a line for each anchor or pattern that needs attention, with its diff."""
    lines = [f"updated: {old} is now {new}" for old, new in verdict.updated]
    for each in dict.fromkeys([*verdict.anchors, *verdict.scopes, *filter(None, [verdict.source])]):
        if each.freshness != "fresh" or each.now or each.note:
            place = f"{each.place} is now {each.now}" if each.now else each.place
            lines.append(f"{each.freshness + ':':8} {place}" + (each.note and f" ({each.note})"))
            lines += [f"    {row}" for row in each.diff.splitlines()]
    return lines


def _confirm(shell: Shell, ids: tuple[str, ...], actor: str | None, reason: str) -> None:
    wanted = dict.fromkeys(shell.memory.get(id).id for id in ids)
    records = [shell.memory.confirm(id, actor=actor, reason=reason) for id in wanted]
    data = {"records": [v.to_json() for v in shell.memory.verify() if v.id in wanted]}
    summary = f"Confirmed {count(len(records), 'lesson')} against the code as it is now."
    shell.emit(Report("verify", data, summary, [brief(record) for record in records]))


def _summary(verdicts: list["Verdict"], diff: bool | str) -> str:
    linked = Counter[str](
        each.freshness for each in verdicts if each.anchors or each.scopes or each.source
    )
    if not linked:
        return "This change makes no lesson stale." if diff else "No active lesson is tied to code."
    states = ", ".join(f"{linked[state]:,} {state}" for state in _WORST_FIRST if state in linked)
    lessons = count(linked.total(), "lesson")
    return f"This change affects {lessons}: {states}." if diff else f"Checked {lessons}: {states}."


def _hint(verdicts: list["Verdict"], update: bool) -> str:
    states = {verdict.freshness for verdict in verdicts}
    moves = any(each.now for v in verdicts for each in (*v.anchors, *v.scopes))
    hints = (
        (moves and not update, "Follow the moves with `hardwon verify --update`."),
        ("changed" in states, "If a lesson is still true, run `hardwon verify --confirm ID`."),
        (states & {"changed", "gone"}, "Retire one that no longer holds with `hardwon expire ID`."),
    )
    return " ".join(text for applies, text in hints if applies)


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
    summary += _unreadable_notice(unreadable)
    hint = "Resolve one with `hardwon reject`, `supersede` or `revoke`, and an id." if found else ""
    if resolved:
        summary = f"Merged both sides of {count(len(resolved), 'record')}. {summary}"
        hint = f"Run `git add .hardwon`, and finish the merge. {hint}".strip()
    items = [*map(brief, resolved), *(_conflict_item(each, records) for each in found)]
    shell.emit(Report("conflicts", data, summary, items, hint))
    certain = any(conflict.kind != "opposite" for conflict in found)
    if (check and certain) or (strict and found) or ((check or strict or resolve) and unreadable):
        click.get_current_context().exit(1)


def _unreadable_notice(problems: list[str]) -> str:
    """Return the sentence that a check adds to its summary for the files that it cannot read."""
    return f" {count(len(problems), 'file')} must be fixed: see the warnings." if problems else ""


def _conflict_item(conflict: "Conflict", records: Mapping[str, Record]) -> Item:
    shown = [brief(records[id]) for id in conflict.ids[:_MAX_SHOWN] if id in records]
    lines = [f"{item.title}  [{item.label}]" for item in shown]
    if more := len(conflict.ids) - len(shown):
        lines.append(more_notice(more))
    return Item(f"{conflict.reason.capitalize()}.", conflict.kind, lines)
