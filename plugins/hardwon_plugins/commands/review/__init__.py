"""The `review` command."""

from collections import Counter
from collections.abc import Sequence

from hardwon import Record
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count
from hardwon_plugins.commands.items import brief, quote_of
from hardwon_plugins.commands.review.answers import read_answers
from hardwon_plugins.commands.review.interactive import InteractiveReview
from hardwon_plugins.commands.review.queue import QueueItem, review_queue
from hardwon_plugins.commands.review.suggestions import PathSuggester
from hardwon_plugins.commands.steps import actor_option


@command("review", examples="hardwon review\nhardwon review --format json")
@actor_option
def review(shell: Shell, actor: str | None) -> None:
    """Approve, reject or edit the records that need review.

    Shows lessons edited after approval, proposals, agents' private notes, and lessons that are
    due for review or whose code has changed. Answer each with one key, or pipe the answers in.
    With no answers, or in a format other than text, it only lists the queue.
    """
    queue = review_queue(shell.memory)
    keys = read_answers() if queue and shell.format == "text" else None
    if keys is None:
        shell.emit(_listing(queue, PathSuggester(shell.memory.workspace)))
        return
    interactive = InteractiveReview(shell, keys, actor)
    interactive.run(queue)
    shell.emit(_outcome(interactive.decided, len(queue)))


def _listing(queue: Sequence[QueueItem], suggester: PathSuggester) -> Report:
    rows, items = [], []
    for each in queue:
        record, item = each.record, brief(each.record)
        paths = suggester.suggest(record) if each.scope_warning else []
        row = {"record": record.to_json(), "reason": each.reason, "scoped": record.scoped}
        rows.append(row | {"suggestions": paths})
        labels = dict.fromkeys([*item.label.split(", "), each.reason])
        warning = each.scope_warning + (f". Suggested: {', '.join(paths)}" if paths else "")
        evidence = quote_of(record) and f"{record.origin.source}: {quote_of(record)}"
        items.append(Item(item.title, ", ".join(labels), list(filter(None, [evidence, warning]))))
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
