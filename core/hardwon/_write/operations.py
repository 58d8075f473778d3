"""Operations on single records: remember, review, edit and forget."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hardwon._base.errors import InputError, LifecycleError, UsageError
from hardwon._base.time import now
from hardwon._base.value import replace
from hardwon._kernel import Kernel
from hardwon._model.areas import AREAS
from hardwon._model.lifecycle import advance, allowed, append_step, proposed
from hardwon._model.matching import anchor_path
from hardwon._model.parse import mint_id
from hardwon._model.record import AGENT_WRITTEN, LOCAL, TIERS, Record
from hardwon._model.redact_record import redact_record
from hardwon._system.workspace import Workspace
from hardwon._write.edits import checked_changes
from hardwon._write.journal import discard


def check_tier(tier: str) -> str:
    if tier not in TIERS:
        raise UsageError(f'no tier is named "{tier}"; choose project, private or personal')
    return tier


def new_record(kernel: Kernel, values: dict[str, Any], tier: str | None, by: str) -> Record:
    """Return a valid, redacted record with its id, tier and author. Store nothing."""
    if by not in ("person", "agent"):
        raise UsageError(f'by="{by}" is not "person" or "agent"')
    tier = check_tier(tier or ("private" if by == "agent" else "project"))
    if by == "agent" and tier == "personal":
        raise UsageError("an agent cannot write to the personal tier; use private or project")
    workspace = kernel.workspace
    values = kernel.revise("fill_record", "values", values)
    values["files"] = [_pattern_from_root(pattern, workspace) for pattern in values["files"]]
    values["anchors"] = [_anchor_from_root(anchor, workspace) for anchor in values["anchors"]]
    values["origin"] |= {
        "creator": "agent" if by == "agent" else workspace.user,
        "trust_class": AGENT_WRITTEN if by == "agent" else None,
        "branch": values["origin"].get("branch") or workspace.branch,
    }
    kernel.registry.apply_config()
    try:
        record = redact_record(values | {"created": now()}, "remember", kernel.warn, strict=True)
        kernel.validate(record)
    except InputError as error:
        raise UsageError(str(error).removeprefix("remember: ")) from None
    for area in sorted(set(record.areas) - {*AREAS, *kernel.registry.config.areas}):
        kernel.warn(f'no path is in the area "{area}"; add it to `areas` in .hardwon/config.yml')
    if by == "agent" and tier == "project":
        record, tier = proposed(record, "agent", "An agent proposes this for the team"), "private"
    return replace(
        record, id=_record_id(record, tier, by, record.status, record.origin.run), tier=tier
    )


def save_once(kernel: Kernel, record: Record, by: str) -> Record:
    """Store a new record, or return the stored one that says the same."""
    with kernel.locked():
        find = kernel.local_finder()
        if by == "agent" and (shared := _find_shared_copy(find, record)) and not record.guards:
            kernel.warn(f"this is already remembered as {shared.id}, for the whole team")
            return shared
        while (old := next(iter(find(record.id)), None)) and _is_another_lesson(old, record, by):
            record = replace(record, id=mint_id(record.title, record.id))  # It was edited since.
        if old is None:
            return kernel.save(record)
        if any(guard not in old.guards for guard in record.guards) and old.status == record.status:
            # A person adds guards. An agent corrects those of its own note or proposal.
            kept = [] if by == "agent" else [g for g in old.guards if g not in record.guards]
            return kernel.save(replace(old, guards=(*kept, *record.guards)), replacing=old)
        if old.type == "failure" and old.review is None:  # It failed again, on today's code.
            return kernel.save(record, replacing=old)
        if old.status == "approved" and (old.expires or record.expires) and old.review is None:
            return kernel.save(replace(old, expires=record.expires), replacing=old)
        if old.status != record.status and by == "person":
            return kernel.save(replace(record, id=mint_id(record.title, [old.id, record.created])))
    kernel.warn(f"this is already remembered as {old.id}, which is {old.status}")
    return old


def _is_another_lesson(old: Record, record: Record, by: str) -> bool:
    """Return whether a stored record with this id was edited, or is no longer the agent's own."""
    shared = by == "agent" and not (old.agent_written and old.tier == "private")
    return old.digest != record.digest or (
        shared and bool(record.guards) and old.guards != record.guards
    )


def _record_id(record: Record, tier: str, by: str, status: str, run: str | None) -> str:
    """Return an id that differs by tier, run and author, so that no record shadows another."""
    return mint_id(record.title, [record.digest, tier, by, status, run])


def _find_shared_copy(find: Callable[[str], list[Record]], record: Record) -> Record | None:
    """Return a person's approved, non-expiring copy of the same lesson, if there is one."""
    id = _record_id(record, "project", "person", "approved", None)
    same = (old for old in find(id) if old.digest == record.digest)
    return next((old for old in same if old.status == "approved" and not old.expires), None)


def _pattern_from_root(pattern: str, workspace: Workspace) -> str:
    """Rewrite a file pattern to be relative to the root instead of the working directory."""
    pattern = pattern.strip().replace("\\", "/")
    if pattern.startswith("!"):
        return "!" + _pattern_from_root(pattern.lstrip("!"), workspace)
    top = pattern.partition("/")[0]
    absolute = f"{pattern}/".startswith(f"{workspace.root.as_posix()}/")
    nearby = workspace.cwd != workspace.root and top and os.path.exists(workspace.cwd / top)
    if not (absolute or nearby or top == ".."):
        # Stored as it is, a bare name would match any path that contains it.
        at_root = top == pattern and top.strip(".") and os.path.lexists(workspace.root / top)
        return f"/{pattern}" if at_root else pattern
    inside = _require_inside(pattern, workspace)
    folder = pattern.endswith("/") or os.path.isdir(workspace.root / inside)
    return "*" if inside == "." else f"./{inside}{'/' * folder}"


def _anchor_from_root(anchor: str, workspace: Workspace) -> str:
    path = anchor_path(anchor)
    return _require_inside(path, workspace) + anchor[len(path) :]


def _require_inside(path: str, workspace: Workspace) -> str:
    if (inside := workspace.relative(path)) is None:
        raise UsageError(f"{path} is outside the repository; name a path inside it")
    return inside


def step(
    kernel: Kernel,
    action: str,
    id: str,
    actor: str | None,
    reason: str,
    evidence: Sequence[str] = (),
    digest: str | None = None,
    guards_digest: str | None = None,
) -> Record:
    """Take one review step, unless the record's text is no longer the `digest` that was read."""
    with kernel.locked():
        record = kernel.find(id)
        guards_differ = guards_digest is not None and guards_digest != (record.guards_digest or "")
        if (digest and digest != record.digest) or guards_differ:
            raise LifecycleError(f"{record.id} changed while you were reading it; read it again")
        moved = advance(record, action, actor or kernel.workspace.user, reason, evidence)
        return kernel.save(moved, replacing=record)


def step_all(
    kernel: Kernel, action: str, branch: str | None, run: str | None, actor: str | None, reason: str
) -> list[Record]:
    """Take one review step on every record of a branch or run that can take it."""
    actor = actor or kernel.workspace.user
    with kernel.locked():
        eligible = [r for r in _records_from(kernel, branch, run) if action in allowed(r)]
        return [kernel.save(advance(r, action, actor, reason), replacing=r) for r in eligible]


def edit(kernel: Kernel, id: str, changes: Mapping[str, Any]) -> Record:
    """Change some fields. An approved record is then withheld until it is approved again."""
    if fixed := sorted({"id", "review", "status"} & changes.keys()):
        raise UsageError(f"{fixed[0]} cannot be edited; use the review steps")
    with kernel.locked():
        old = kernel.find(id)
        kept = checked_changes(old, changes, kernel.warn)
        if changes and not kept:
            return old
        if isinstance(files := kept.get("files"), list):
            added = {each for each in files if isinstance(each, str)} - set(old.files)
            rooted = {each: _pattern_from_root(each, kernel.workspace) for each in added}
            kept["files"] = [rooted.get(str(each), each) for each in files]
        new = redact_record({**old.stored(), **kept}, old.id, kernel.warn, strict=True)
        if new.guards != old.guards:
            kernel.validate(new)
        tier = old.tier if old.tier in TIERS else "private"
        review = append_step(new.review, "edit", kernel.workspace.user) if new.review else None
        return kernel.save(replace(new, review=review, tier=tier), replacing=old)


def forget(kernel: Kernel, id: str | None, branch: str | None, run: str | None) -> list[Record]:
    """Delete one record, or all of a branch's or a run's that are in hardwon's own store."""
    if bool(id) == bool(branch or run):
        raise UsageError("name what to forget: an id, or else a branch or a run")
    with kernel.locked():
        found = [kernel.find(id)] if id else _records_from(kernel, branch, run)
        records = [record for record in found if id or record.provider == LOCAL]
        for record in records:
            kernel.delete(record)
        discard(kernel)  # It may hold a copy of what was to be forgotten.
    if kept := len(found) - len(records):
        kernel.warn(f"{kept} more are in files that hardwon only reads; quarantine them instead")
    return records


def _records_from(kernel: Kernel, branch: str | None, run: str | None) -> list[Record]:
    if not (branch or run):
        raise UsageError("name a branch or a run")
    records = [r for r in kernel.records() if not branch or r.origin.branch == branch]
    return [r for r in records if not run or r.origin.run == run]
