"""Checking a draft against its lead and the repository, and storing it as a proposal."""

import difflib
from typing import Any

from hardwon._base.errors import UsageError
from hardwon._base.text import one_line, shorten
from hardwon._base.value import replace
from hardwon._leads.files import LeadFiles
from hardwon._leads.quotes import checked_quote
from hardwon._model.matching import matches
from hardwon._model.record import Record
from hardwon._model.redact import redact
from hardwon._model.redact_record import secret_kinds
from hardwon._system.workspace import Workspace
from hardwon._write.operations import new_record, save_once
from hardwon._write.writer import Writer


def draft(writer: Writer, values: dict[str, Any], id: str, quote: str) -> Record:
    """Store a lesson from a lead as an agent's proposal, or raise UsageError with what to change.

    It replaces an unreviewed draft that has the same lead and title.
    """
    store, files = writer.store, LeadFiles(writer.store.workspace)
    lead = files.get(id)
    store.registry.apply_config()
    if kinds := secret_kinds(values):
        raise UsageError(
            f"the draft holds a secret or personal data ({', '.join(sorted(kinds))}); "
            "describe it in words, and leave its value out"
        )
    values["origin"] |= {"source": lead.source, "revision": lead.commit, "lead": lead.id}
    values["origin"]["private_quote" if lead.private else "quote"] = checked_quote(quote, lead)
    record = new_record(writer, values, "project", "agent")
    _check_scope(writer, record, lead.files)
    with writer.locked():
        earlier = [old for old in store.records() if _is_earlier_draft(old, record)]
        if earlier:
            record = writer.save(replace(record, id=earlier[0].id), replacing=earlier[0])
        else:
            record = save_once(writer, record, "agent")
        files.finish(lead.id, f"drafted as {record.id}", keep_text=True)
    return record


def skip(workspace: Workspace, id: str, reason: str) -> None:
    """Mark a lead so that it does not come back, and delete its text."""
    files = LeadFiles(workspace)
    if id not in files.done():
        outcome = f"skipped: {shorten(one_line(redact(reason)[0]), 300)}"
        files.finish(files.get(id).id, outcome, keep_text=False)


def _is_earlier_draft(old: Record, new: Record) -> bool:
    untouched = old.status == "proposed" and old.review and len(old.review.trail) == 1
    same = old.title == new.title and old.origin.extra.get("lead") == new.origin.extra["lead"]
    return bool(untouched and same and old.tier == "private")


def _check_scope(writer: Writer, record: Record, suggested: tuple[str, ...]) -> None:
    patterns = [pattern for pattern in record.files if not pattern.startswith("!")]
    if not (patterns or record.anchors):
        example = f", such as {suggested[0]}" if suggested else ', or "*" for all'
        raise UsageError(f"the draft has no scope; name the files that it applies to{example}")
    present = writer.store.workspace.files()
    for pattern in patterns:
        if not any(matches(pattern, path) for path in present):
            near = difflib.get_close_matches(pattern, suggested or present[:5000], n=1)
            raise UsageError(
                f'no file matches "{shorten(pattern, 200)}" today; name a file, folder or glob '
                f"that exists{f', such as {near[0]}' if near else ''}"
            )
    found = writer.checker.with_fingerprints(record, lambda _reported_below: None).fingerprints
    if missing := [anchor for anchor in record.anchors if anchor not in found]:
        raise UsageError(f'"{missing[0]}" is not in the code today; name its file instead')
