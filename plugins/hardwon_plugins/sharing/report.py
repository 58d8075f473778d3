"""Describing an update, for people and as JSON."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from hardwon.plugin import Item, count
from hardwon_plugins.renderers.items import more_notice
from hardwon_plugins.renderers.wording import describe_guard
from hardwon_plugins.sharing.copies import copy_path
from hardwon_plugins.sharing.plan import LessonUpdate, Plan
from hardwon_plugins.sharing.providers.snapshots import Refreshed

ACTIONS = ("added", "changed", "withdrawn")

_MAX_SHOWN = 20  # Of the changes to lessons without guards. Those with guards are always shown.
_SHORT_COMMIT = 12
_GUARD_SCOPE = ("files", "areas", "anchors")


def source_json(plan: Plan, overridden: Collection[str]) -> dict[str, Any]:
    def entry(change: LessonUpdate) -> dict[str, Any]:
        guards = {"guards": change.guards(new=True), "guards_before": change.guards(new=False)}
        facts = {"id": change.id, "title": change.title, "reason": change.reason}
        return facts | guards | {"overridden": change.id in overridden}

    header = plan.new.header if plan.new else {}
    changes = [*plan.changes, *plan.retired]
    return {
        **{key: header.get(key, "") for key in ("repo", "rev", "commit")},
        "outdated": plan.outdated,
        "edited": plan.edited,
        **{a: [entry(c) for c in changes if c.action == a] for a in (*ACTIONS, "retired")},
        "unchanged": _unchanged(plan),
    }


def source_item(plan: Plan, overridden: Collection[str]) -> Item:
    """Return a source's versions and its changes, with withdrawals and guards first."""
    numbers = [sum(change.action == action for change in plan.changes) for action in ACTIONS]
    lines = [f"{copy_path(plan.name)} was edited by hand"] if plan.edited else []
    changes = sorted([*plan.retired, *plan.changes], key=lambda c: c.action in ("added", "changed"))
    guarded = [c for c in changes if c.guards(new=True) or c.guards(new=False)]
    plain = [c for c in changes if not (c.guards(new=True) or c.guards(new=False))]
    for change in (*guarded, *plain[:_MAX_SHOWN]):
        lines += _change_lines(change, overridden=change.id in overridden)
    lines += [more_notice(len(plain) - _MAX_SHOWN)] if len(plain) > _MAX_SHOWN else []
    return Item(f"{plan.name}: {_versions(plan)}", _tally(numbers, _unchanged(plan)), lines)


def snapshot_json(refreshed: Refreshed) -> dict[str, Any]:
    lists = {a: [{"id": i, "title": t} for i, t in getattr(refreshed, a).items()] for a in ACTIONS}
    return {**lists, "unchanged": refreshed.unchanged}


def snapshot_item(name: str, refreshed: Refreshed) -> Item:
    rows = [
        f"{action:9} {id}  {title}"
        for action in reversed(ACTIONS)
        for id, title in getattr(refreshed, action).items()
    ]
    more = [more_notice(len(rows) - _MAX_SHOWN)] if len(rows) > _MAX_SHOWN else []
    tally = _tally([len(getattr(refreshed, action)) for action in ACTIONS], refreshed.unchanged)
    return Item(f"{name}: your private snapshot", tally, [*rows[:_MAX_SHOWN], *more])


def _unchanged(plan: Plan) -> int:
    return len(plan.new.lessons) - sum(bool(c.new) for c in plan.changes) if plan.new else 0


def _tally(numbers: Sequence[int], unchanged: int) -> str:
    if not any(numbers):
        return f"{count(unchanged, 'lesson')}, unchanged"
    pairs = zip((*numbers, unchanged), (*ACTIONS, "unchanged"), strict=True)
    return ", ".join(f"{number:,} {action}" for number, action in pairs if number)


def _versions(plan: Plan) -> str:
    def version(header: dict[str, Any]) -> str:
        rev, commit = str(header.get("rev", "")), str(header.get("commit", ""))
        short = commit[:_SHORT_COMMIT]
        return short if commit.startswith(rev) else f"{rev} ({short})"

    if plan.new is None:
        return "no longer in the config"
    old, new = version(plan.old.header) if plan.old else "", version(plan.new.header)
    return f"{old} -> {new}" if old and old != new and plan.outdated else new


def _change_lines(change: LessonUpdate, *, overridden: bool) -> Iterator[str]:
    note = change.reason
    if change.action == "changed":
        note = ", ".join([f for f in change.fields if f not in ("review", "origin")] or ["review"])
    elif change.action == "retired":
        note = f"{change.reason} at the source since this revision"
    yield f"{change.action:9} {change.id}  {change.title}" + (f" ({note})" if note else "")
    old, new = change.guards(new=False), change.guards(new=True)
    scope = ", ".join(str(x) for key in _GUARD_SCOPE for x in change.new.get(key, ()))
    indent = " " * 10
    yield from (f"{indent}- guard: {describe_guard(g)}" for g in old if g not in new)
    for guard in new:
        sign = " " if guard in old else "+"
        yield f"{indent}{sign} guard: {describe_guard(guard)} (in {scope or 'all files'})"
    if overridden:
        yield f"{indent}This repository's own record with that id is used in its place."
