"""Checking a draft against its lead and the repository, and storing it as a proposal."""

import difflib
from collections.abc import Sequence
from typing import Any

from hardwon import Record, UsageError
from hardwon.kernel import Kernel, ignore_warning, new_record, replace, save_once, secret_kinds
from hardwon.plugin import matches, one_line, shorten
from hardwon_plugins.leads.files import LeadFiles
from hardwon_plugins.leads.model import RULE
from hardwon_plugins.leads.quotes import checked_quote
from hardwon_plugins.upkeep.named_twins import parse_twin


def draft(
    kernel: Kernel, values: dict[str, Any], id: str, quote: str, twins: Sequence[str]
) -> Record:
    """Store a lesson from a lead as an agent's proposal, or raise UsageError with what to change.

    It replaces an unreviewed draft that has the same lead and title.
    """
    files = LeadFiles(kernel.workspace)
    lead = files.get(id)
    if lead.kind == RULE and not values["guards"]:
        raise UsageError("the rule is written down already; give it a guard or a cue, or skip it")
    kernel.registry.apply_config()
    if kinds := secret_kinds(values):
        raise UsageError(
            f"the draft holds a secret or personal data ({', '.join(sorted(kinds))}); "
            "describe it in words, and leave its value out"
        )
    values["origin"] |= {"source": lead.source, "revision": lead.commit, "lead": lead.id}
    values["origin"]["private_quote" if lead.private else "quote"] = checked_quote(quote, lead)
    values["origin"] |= lead.origin
    if twins:
        values["origin"]["twins"] = [parse_twin(kernel.workspace, each)._asdict() for each in twins]
    record = new_record(kernel, values, "project", "agent")
    _check_scope(kernel, record, lead.files)
    with kernel.locked():
        earlier = [
            old
            for old in kernel.records()
            if is_open_draft(old, lead.id) and old.title == record.title
        ]
        if earlier:
            record = kernel.save(replace(record, id=earlier[0].id), replacing=earlier[0])
        else:
            record = save_once(kernel, record, "agent")
        files.finish(lead.id, f"drafted as {record.id}", keep_text=True)
    return record


def skip(kernel: Kernel, id: str, reason: str) -> None:
    """Mark a lead so that it does not come back, and delete its text."""
    files = LeadFiles(kernel.workspace)
    if id not in files.done():
        outcome = f"skipped: {shorten(one_line(kernel.redact(reason)), 300)}"
        files.finish(files.get(id).id, outcome, keep_text=False)


def is_open_draft(record: Record, lead: str) -> bool:
    """Return whether a record is a draft from this lead that no person has touched."""
    untouched = record.status == "proposed" and record.review and len(record.review.trail) == 1
    return bool(untouched and record.tier == "private" and record.origin.extra.get("lead") == lead)


def _check_scope(kernel: Kernel, record: Record, suggested: tuple[str, ...]) -> None:
    patterns = [pattern for pattern in record.files if not pattern.startswith("!")]
    if not (patterns or record.anchors):
        example = f", such as {suggested[0]}" if suggested else ', or "*" for all'
        raise UsageError(f"the draft has no scope; name the files that it applies to{example}")
    present = kernel.workspace.files()
    for pattern in patterns:
        if not any(matches(pattern, path) for path in present):
            near = difflib.get_close_matches(pattern, suggested or present[:5000], n=1)
            raise UsageError(
                f'no file matches "{shorten(pattern, 200)}" today; name a file, folder or glob '
                f"that exists{f', such as {near[0]}' if near else ''}"
            )
    found = kernel.revise("prepare_record", "record", record, warn=ignore_warning).fingerprints
    if missing := [anchor for anchor in record.anchors if anchor not in found]:
        raise UsageError(f'"{missing[0]}" is not in the code today; name its file instead')
