"""What a session starts with, before anyone knows what it is about."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from hardwon._base.text import one_line, shorten
from hardwon._base.time import seconds
from hardwon._model.record import Record, is_severe, severity_rank
from hardwon._model.results import Hit, Recall
from hardwon._recall.recaller import Recaller
from hardwon._sessions import sections
from hardwon._sessions.sections import PIN, Document
from hardwon._sessions.session_files import Documents

BUDGET = 40_000
MAX_NOTES = 40
MAX_STANDING = 20

_RULES = ("invariant", "convention")
_SUMMARY = 160
# Under a tight budget: the shares of instructions, pins, the agent's notes and standing lessons.
_WEIGHTS = (6, 2, 1, 2)


def compose(
    recaller: Recaller,
    documents: Documents,
    records: Iterable[Record],
    budget: int | None,
    render: Callable[[Recall], str],
) -> tuple[str, list[Document], list[Record]]:
    """The text, and the files and records that found room in it."""
    pins, (notes, standing) = documents.pins({}), _choose(records)
    cuts = [sections.documents(documents.instructions), sections.documents(pins)]
    cuts += [
        sections.lessons(_listing(chosen[:most], recaller), len(chosen[most:]), render)
        for chosen, most in ((notes, MAX_NOTES), (standing, MAX_STANDING))
    ]
    parts = sections.share(budget or BUDGET, cuts, _WEIGHTS)
    files = [*documents.instructions, *pins]
    for each in files:
        if not sections.whole(each, parts[1 if each.scope == PIN else 0].text):
            recaller.store.warn(
                f"{each.path}: cut to fit the budget; shorten it, or raise the budget"
            )
    keys, ids = ({name for p in half for name in p.delivered} for half in (parts[:2], parts[2:]))
    return (
        "".join(part.text for part in parts),
        [each for each in files if each.key in keys],
        [record for record in (*notes, *standing) if record.id in ids],
    )


def _choose(records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
    """An agent's own notes, and the lessons that hold whatever the task: the weightiest first."""
    ordered = sorted((r for r in records if r.type not in ("failure", "refuted")), key=_order)
    notes = [record for record in ordered if record.agent_written]
    standing = [
        record
        for record in ordered
        if not record.agent_written
        and (not record.scoped or is_severe(record.severity) or _pinned(record))
    ]
    return notes, standing


def _listing(records: Sequence[Record], recaller: Recaller) -> list[Hit]:
    """The records as lines of an index."""
    return [
        Hit(_brief(r), (), recaller.checker.freshness(r), tuple(f for f in r.files if f[0] != "!"))
        for r in records
    ]


def says_all(record: Record) -> bool:
    """Whether its line in the index is all that the session needs of a record."""
    short = len(record.body) <= _SUMMARY and not (record.checks or record.command)
    whole = one_line(record.body) in ("", record.title, one_line(_brief(record).body))
    return short and whole and not record.scoped and not is_severe(record.severity)


def _brief(record: Record) -> Record:
    if _pinned(record):
        return record
    summary = shorten(record.body.partition("\n")[0], _SUMMARY) if record.agent_written else ""
    return replace(record, body=summary, checks=(), command=None)


def _pinned(record: Record) -> bool:
    return "pinned" in record.tags


def _order(record: Record) -> tuple[int, bool, bool, float, str]:
    severity = -severity_rank(record.severity) if is_severe(record.severity) else 0
    newest_first = -(seconds(record.created) or 0)
    return severity, not _pinned(record), record.type not in _RULES, newest_first, record.id
