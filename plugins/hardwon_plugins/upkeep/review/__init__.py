"""The `review` command."""

from collections import Counter
from collections.abc import Sequence

import click

from hardwon import Record, UsageError
from hardwon.cli import Shell, actor_option, command
from hardwon.plugin import Item, Report, Workspace, count, split_list
from hardwon_plugins.renderers.items import brief, quote_of
from hardwon_plugins.upkeep.commands import findings
from hardwon_plugins.upkeep.review.answers import read_answers
from hardwon_plugins.upkeep.review.evidence import (
    evidence_lines,
    is_proved_and_quiet,
    with_evidence,
)
from hardwon_plugins.upkeep.review.filters import count_sources, filter_queue, source_of
from hardwon_plugins.upkeep.review.fix import fix_lines
from hardwon_plugins.upkeep.review.interactive import InteractiveReview, reject_all
from hardwon_plugins.upkeep.review.queue import QueueItem, review_queue, wide_lessons
from hardwon_plugins.upkeep.review.suggestions import PathSuggester

_MAX_SOURCES = 8
_PROVED_HINT = "{:,} have proved and quiet guards; `hardwon review --proved` lists them to approve."
_LISTING_HINT = "Run this in a terminal, or use `hardwon approve ID` and `hardwon reject ID`."
_CUES_HINT = "Run this in a terminal, or use `hardwon guard ID --cue RE`."
_UNDO_HINT = "`hardwon review --undo` takes back the last step."


@command(
    "review",
    shared=False,
    examples="""
    hardwon review
    hardwon review --proved
    hardwon review --source git --path src/payments
    hardwon review --source docs/adr --reject-all
    hardwon review --format json
    """,
)
@click.option(
    "--source", "sources", multiple=True, help="Only from git, agent, a file or a folder."
)
@click.option("--type", "types", multiple=True, help="Only of this type.")
@click.option("--path", "paths", multiple=True, help="Only about this file or folder.")
@click.option(
    "--reject-all", "reject", is_flag=True, help="Reject every proposal that the filters match."
)
@click.option(
    "--proved", is_flag=True, help="List the proved and quiet drafts, to approve them all."
)
@click.option("--cues", is_flag=True, help="Suggest cues for active lessons with a wide scope.")
@click.option("--undo", is_flag=True, help="Take back the last step of a review.")
@actor_option
def review(
    shell: Shell,
    actor: str | None,
    reject: bool,
    proved: bool,
    cues: bool,
    undo: bool,
    **given: Sequence[str],
) -> None:
    """Approve, reject or edit the records that need review.

    Shows lessons edited after approval, proposals, agents' private notes, and lessons that an
    agent reported as wrong, that are due for review, or whose code has changed. Answer each with
    one key, or pipe the answers in. With no answers, or in a format other than text, it only
    lists the queue.
    """
    memory = shell.memory
    filters = {name: [v for each in given[name] for v in split_list(each)] for name in given}
    filtered = any(filters.values())
    if undo and (reject or proved or cues or filtered):
        raise UsageError("--undo takes back the whole last step; use it without other options")
    if reject and proved:
        raise UsageError("--proved approves; use it without --reject-all")
    if reject and not filtered:
        raise UsageError("say what to reject: add --source, --type or --path")
    if undo:
        shell.emit(_changed("Restored", memory.undo(), ""))
        return
    whole = wide_lessons(memory) if cues else review_queue(memory)
    queue = filter_queue(whole, memory.workspace, **filters)
    if whole and not queue:
        types = ", ".join(sorted({item.record.type for item in whole}))
        shell.warn(f"no record matches; the queue has the types {types}, from {_sources(whole)}")
    if reject:
        with memory.undoable():
            rejected = reject_all(shell, [item for item in queue if item.undecided], actor)
        shell.emit(_changed("Rejected", rejected, _UNDO_HINT if rejected else ""))
        return
    queue = with_evidence(memory, queue)
    ready = list(filter(is_proved_and_quiet, queue))
    queue = ready if proved else queue
    advice = _PROVED_HINT.format(len(ready)) if len(ready) > 1 and not proved else ""
    if queue and shell.format == "text" and (keys := read_answers()) is not None:
        interactive = InteractiveReview(shell, keys, actor)
        if proved:
            shell.emit(_listing(queue, memory.workspace, ""))
            interactive.approve_all(queue)
        else:
            shell.emit(Report("review", {}, advice))
            interactive.run(queue)
        shell.emit(_outcome(interactive.decided, len(queue)))
        return
    hint = f"{_CUES_HINT if cues else _LISTING_HINT} {advice}".strip() if queue else ""
    if not whole and not cues and (wide := wide_lessons(memory)):
        hint = f"`hardwon review --cues` suggests a cue for {count(len(wide), 'lesson')}."
    shell.emit(_listing(queue, memory.workspace, hint))


def _sources(queue: Sequence[QueueItem]) -> str:
    counts = [f"{source} ({number:,})" for source, number in count_sources(queue).items()]
    more = len(counts) - _MAX_SOURCES
    return ", ".join(counts[:_MAX_SOURCES]) + (f" and {more:,} more" if more > 0 else "")


def _changed(done: str, records: Sequence[Record], hint: str) -> Report:
    data = {"records": [record.to_json() for record in records]}
    summary = f"{done} {count(len(records), 'record')}."
    return Report("review", data, summary, [brief(record) for record in records], hint)


def _listing(queue: Sequence[QueueItem], workspace: Workspace, hint: str) -> Report:
    rows, items, suggester = [], [], PathSuggester(workspace)
    for each in queue:
        record, item = each.record, brief(each.record)
        paths = suggester.suggest(record) if each.scope_warning else []
        rows.append(_as_json(each, paths))
        labels = dict.fromkeys([*item.label.split(", "), each.reason])
        warning = each.scope_warning + (f". Suggested: {', '.join(paths)}" if paths else "")
        evidence = quote_of(record) and f"{record.origin.source}: {quote_of(record)}"
        text = record.body if each.proof and record.body != record.title else ""
        report = each.report and f"An agent reports: {each.report}"
        lines = list(filter(None, [text, evidence, report, warning, str(each.cue or "")]))
        lines += [*fix_lines(workspace, record), *evidence_lines(each)]
        lines += findings(each.verdict) if each.verdict else []
        items.append(Item(item.title, ", ".join(labels), lines))
    summary = f"{count(len(queue), 'record')} to review." if queue else "Nothing to review."
    summary += f" From {_sources(queue)}." if len(count_sources(queue)) > 1 else ""
    return Report("review", {"queue": rows}, summary, items, hint)


def _as_json(item: QueueItem, suggestions: Sequence[str]) -> dict[str, object]:
    return {
        "record": item.record.to_json(),
        "reason": item.reason,
        "scoped": item.record.scoped,
        "suggestions": suggestions,
        "source": source_of(item.record),
        "report": item.report or None,
        "cue": item.cue and item.cue._asdict(),
        "proof": item.proof and item.proof.to_json(),
        "proved": is_proved_and_quiet(item),
        "twins": [twin._asdict() for twin in item.twins],
    }


def _outcome(decided: Sequence[Record], total: int) -> Report:
    counts = Counter[str](record.status for record in decided)
    counts["still waiting"] = total - len(decided)
    summary = ", ".join(f"{number:,} {status}" for status, number in counts.items() if number)
    shared = any(record.tier == "project" for record in decided)
    hint = "Commit .hardwon/memory to share this with the team." if shared else ""
    hint = f"{hint} {_UNDO_HINT}".strip() if decided else ""
    return Report("review", {}, f"\n{summary}.", hint=hint)
