"""The part of the `verify` report that is about rule files."""

from typing import TYPE_CHECKING

from hardwon.plugin import Item, Report, count

if TYPE_CHECKING:
    from hardwon_plugins.rule_files.verify import DeadReference, InstructionCheck

_HINT = "Agents follow a stale instruction over the code, so fix or remove these lines."


def with_rule_files(lessons: Report, checked: "InstructionCheck") -> Report:
    """Return the report on the lessons, with the rule files' dead references before it."""
    dead = count(len(checked.findings), "dead reference") if checked.findings else "nothing is dead"
    summary = f"Checked {count(len(checked.files), 'rule file')}: {dead}."
    summaries = [summary if checked.files else "There are no rule files."]
    summaries += [lessons.summary] if any(lessons.data.values()) else []
    return Report(
        lessons.kind,
        {**lessons.data, "instructions": checked.to_json()},
        " ".join(summaries),
        [*map(_item, checked.findings), *lessons.items],
        " ".join(filter(None, [_HINT if checked.findings else "", lessons.hint])),
    )


def _item(dead: "DeadReference") -> Item:
    what = f"is now {dead.now}; it moved" if dead.now else "was removed"
    when = "in a change that is not committed"
    if dead.commit:
        when = f'in {dead.commit[:10]} on {dead.date}, "{dead.subject}"'
    title = f"{dead.path}:{dead.line}  {dead.name}"
    return Item(title, dead.kind.replace("-", " "), [f"{what} {when}"])
