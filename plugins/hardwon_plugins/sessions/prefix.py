"""Composing the prefix: the context that a session starts with, before its task is known."""

from collections.abc import Callable, Iterable

from hardwon import Hit, Recall, Record
from hardwon.kernel import Kernel, is_severe, replace, seconds
from hardwon.plugin import one_line, severity_rank, shorten
from hardwon_plugins.sessions import sections
from hardwon_plugins.sessions.restraint import knows_its_code
from hardwon_plugins.sessions.sections import PIN, Document
from hardwon_plugins.sessions.session_files import Documents

BUDGET = 40_000
MAX_NOTES = 40
MAX_STANDING = 20

_RULE_TYPES = ("invariant", "convention")
_SUMMARY_LENGTH = 160
# Under a tight budget: the shares of instructions, pins, the agent's notes and standing lessons.
_WEIGHTS = (6, 2, 1, 2)


def compose(
    kernel: Kernel,
    documents: Documents,
    records: Iterable[Record],
    budget: int | None,
    render: Callable[[Recall], str],
) -> tuple[str, list[Document], list[Record]]:
    """Return the prefix's text, and the files and records that fit into it."""
    pins, (notes, standing) = documents.pins({}), _notes_and_standing(records)
    fitters = [sections.documents(documents.instructions), sections.documents(pins)]
    for chosen, limit in ((notes, MAX_NOTES), (standing, MAX_STANDING)):
        entries = [_index_entry(kernel, record) for record in chosen[:limit]]
        fitters.append(sections.lessons(entries, len(chosen[limit:]), render))
    parts = sections.share_budget(budget or BUDGET, fitters, _WEIGHTS)
    files, warn = [*documents.instructions, *pins], kernel.warn
    for each in files:
        if not sections.contains_whole(each, parts[1 if each.scope == PIN else 0].text):
            warn(f"{each.path}: cut to fit the budget; shorten it, or raise the budget")
    keys, ids = ({name for p in half for name in p.delivered} for half in (parts[:2], parts[2:]))
    return (
        "".join(part.text for part in parts),
        [each for each in files if each.key in keys],
        [record for record in (*notes, *standing) if record.id in ids],
    )


def _notes_and_standing(records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
    """Return the agent's notes and the lessons that apply to any task, the most important first."""
    ordered = sorted((r for r in records if r.type not in ("failure", "refuted")), key=_priority)
    notes = [record for record in ordered if record.agent_written]
    return notes, [r for r in ordered if not r.agent_written and (_pinned(r) or _is_standing(r))]


def _is_standing(record: Record) -> bool:
    """Return whether a lesson bears on any task. The story of one failure does not."""
    waits = record.type in ("incident", "regression") or knows_its_code(record)
    return not waits and (not record.scoped or is_severe(record.severity))


def _index_entry(kernel: Kernel, record: Record) -> Hit:
    files = tuple(pattern for pattern in record.files if pattern[0] != "!")
    return Hit(_summarized(record), (), kernel.freshness(record), files)


def is_listed_in_full(record: Record) -> bool:
    """Return whether a record's index entry is complete, so it never needs sending in full."""
    short = len(record.body) <= _SUMMARY_LENGTH and not (record.checks or record.command)
    complete = one_line(record.body) in ("", record.title, one_line(_summarized(record).body))
    return short and complete and not record.scoped and not is_severe(record.severity)


def _summarized(record: Record) -> Record:
    if _pinned(record):
        return record
    first_line = record.body.partition("\n")[0] if record.agent_written else ""
    return replace(record, body=shorten(first_line, _SUMMARY_LENGTH), checks=(), command=None)


def _pinned(record: Record) -> bool:
    return "pinned" in record.tags


def _priority(record: Record) -> tuple[int, bool, bool, float, str]:
    severity = -severity_rank(record.severity) if is_severe(record.severity) else 0
    newest_first = -(seconds(record.created) or 0)
    return severity, not _pinned(record), record.type not in _RULE_TYPES, newest_first, record.id
