"""`review`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from hardwon import Record
from hardwon.plugin import Item, Report, count
from hardwon_plugins.commands.items import brief
from hardwon_plugins.commands.review.answers import answers
from hardwon_plugins.commands.review.queue import Waiting, waiting
from hardwon_plugins.commands.review.suggestions import Suggestions
from hardwon_plugins.commands.review.walk import Walk
from hardwon_plugins.commands.shell import Shell, command
from hardwon_plugins.commands.steps import actor_option


@command("review", examples="hardwon review\nhardwon review --format json")
@actor_option
def review(shell: Shell, actor: str | None) -> None:
    """Approve, reject or edit what is waiting, one key each.

    It goes through lessons edited after approval, proposals, agents' private notes, and lessons
    that are due for review or whose code has changed. Answers may be piped in. Without any, or
    in another format than text, it lists the queue and changes nothing.
    """
    queue = waiting(shell.memory)
    keys = answers() if queue and shell.format == "text" else None
    if keys is None:
        shell.emit(_listing(queue, Suggestions(shell.memory.workspace)))
        return
    walk = Walk(shell, keys, actor)
    walk.through(queue)
    shell.emit(_outcome(walk.decided, len(queue)))


def _listing(queue: Sequence[Waiting], suggestions: Suggestions) -> Report:
    rows, items = [], []
    for each in queue:
        record, item = each.record, brief(each.record)
        paths = suggestions.of(record) if each.flag else []
        row = {"record": record.to_json(), "reason": each.reason, "scoped": record.scoped}
        rows.append(row | {"suggestions": paths})
        labels = dict.fromkeys([*item.label.split(", "), each.reason])
        flag = f"{each.flag}. Perhaps: {', '.join(paths)}" if paths else each.flag
        items.append(Item(item.title, ", ".join(labels), [flag] if flag else []))
    summary = f"{count(len(queue), 'record')} to review." if queue else "Nothing to review."
    hint = "Run this in a terminal, or use `hardwon approve ID` and `hardwon reject ID`."
    return Report("review", {"queue": rows}, summary, items, hint if queue else "")


def _outcome(decided: Sequence[Record], total: int) -> Report:
    counts = Counter[str](record.status for record in decided)
    counts["still waiting"] = total - len(decided)
    summary = ", ".join(f"{number:,} {status}" for status, number in counts.items() if number)
    shared = any(record.tier == "project" for record in decided)
    hint = "Commit .hardwon/memory to share this with the team." if shared else ""
    return Report("review", {}, f"\n{summary}.", hint=hint)
