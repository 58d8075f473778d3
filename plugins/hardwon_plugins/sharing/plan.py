"""Comparing a source with its copies, and replacing them."""

import contextlib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from hardwon import InputError, Memory
from hardwon.kernel import OWN_FILES, ignore_warning
from hardwon.plugin import Warn, Workspace, read_bytes, write_atomic
from hardwon.results import ExtendsEntry
from hardwon_plugins.sharing.config_edit import set_rev
from hardwon_plugins.sharing.copies import FOLDER, MAX_FILE, copy_path
from hardwon_plugins.sharing.copy_file import Copies, Values, read_copies, write_copies
from hardwon_plugins.sharing.remote import open_remote, public_address
from hardwon_plugins.sharing.source_lessons import SourceLessons, read_source

_GUARDING = ("guards", "files", "areas", "anchors")


@dataclass(frozen=True)
class LessonUpdate:
    """A lesson that is `added`, `changed` or `withdrawn`, or was `retired` after a pinned `rev`."""

    action: str
    id: str
    old: Values
    new: Values
    reason: str = ""

    @property
    def title(self) -> str:
        return str((self.new or self.old).get("title", ""))

    @property
    def fields(self) -> list[str]:
        """Return the names of the fields that differ."""
        old, new = _content(self.old), _content(self.new)
        return [name for name in {**old, **new} if old.get(name) != new.get(name)]

    def guards(self, *, new: bool) -> list[dict[str, Any]]:
        """Return the guards that the lesson has after the update, or had before it."""
        guards = (self.new if new else self.old).get("guards")
        return (
            [each for each in guards if isinstance(each, dict)] if isinstance(guards, list) else []
        )


@dataclass
class Plan:
    """What an update does to one source's copies.

    Attributes:
        old: The copies as they are, or None if there is no file yet.
        new: The copies as they will be, or None if the source has left the config.
        moved_from: The config's `rev`, if the update raises it.
        retired: The lessons that the source has retired since the pinned `rev`.
    """

    name: str
    old: Copies | None
    new: Copies | None = None
    changes: list[LessonUpdate] = field(default_factory=list)
    moved_from: str = ""
    retired: list[LessonUpdate] = field(default_factory=list)

    @property
    def edited(self) -> bool:
        """Return whether the copies were edited by hand."""
        return bool(self.old and self.old.edited)

    @property
    def outdated(self) -> bool:
        """Return whether the file is to be written. A new commit alone is no reason to."""
        if not (self.old and self.new) or self.changes or self.edited or self.moved_from:
            return True
        return any(
            self.old.header.get(k) != self.new.header.get(k) for k in ("repo", "rev", "tags")
        )


def plan_removal(memory: Memory, name: str) -> Plan:
    """Plan to withdraw the copies of a source that the config no longer lists."""
    old = current_copies(memory.workspace, name) or Copies()
    changes = [
        LessonUpdate("withdrawn", f"{name}/{id}", each, {}) for id, each in old.lessons.items()
    ]
    return Plan(name, old, changes=changes)


def plan_update(
    memory: Memory, source: ExtendsEntry, warn: Warn, *, latest: bool, look_ahead: bool
) -> Plan:
    """Fetch a source and compare. With `look_ahead`, also read what follows a pinned `rev`."""
    plan = Plan(source.name, current_copies(memory.workspace, source.name))
    old = plan.old or Copies()
    with open_remote(source.repo, memory.root) as remote:
        rev = remote.latest(source.rev) if latest else source.rev
        commit, pinned = remote.fetch(rev), remote.is_pinned(rev)
        files = remote.memory_files(commit, warn)
        if not files.keys() - set(OWN_FILES):
            warn("it has no lessons in .hardwon/memory at this revision")
        lessons = read_source(memory.kernel, files, warn)
        retired = {}
        if look_ahead and pinned and remote.has_default_branch:
            newest = remote.memory_files(remote.fetch(""), ignore_warning)
            retired = read_source(memory.kernel, newest, ignore_warning).retired

    header = {"repo": public_address(source.repo), "rev": rev, "tags": [*source.tags]}
    same_place = all(old.header.get(key) == header[key] for key in ("repo", "rev"))
    header = {key: value for key, value in header.items() if value} | {"commit": commit}
    plan.new = Copies(header, _wanted(lessons, source.tags, old, commit, warn))
    plan.moved_from = source.rev if rev != source.rev else ""
    plan.changes = list(_changes(source.name, old, plan.new, lessons))
    if pinned and same_place and plan.changes and old.header.get("commit") != commit:
        warn(f"the tag {rev} has been moved since the last update")
    plan.retired = [
        LessonUpdate("retired", f"{source.name}/{id}", values, values, retired[id])
        for id, values in plan.new.lessons.items()
        if id in retired
    ]
    return plan


def apply_plan(memory: Memory, plan: Plan) -> None:
    """Replace a source's copies in one step, so that a crash leaves the old set or the new."""
    path = memory.root / copy_path(plan.name)
    for left_by_a_crash in path.parent.glob(".*.tmp"):
        left_by_a_crash.unlink(missing_ok=True)
    if plan.new is None:
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Someone's own files may be there too.
            path.parent.rmdir()
            path.parent.parent.rmdir()
    elif plan.outdated:
        if plan.moved_from:  # First, or an update after a crash would go back to the old rev.
            config = memory.workspace.require_inside(memory.kernel.registry.config.source)
            set_rev(config.resolve(), plan.name, plan.new.header["rev"])
        write_atomic(path, write_copies(plan.new.header, plan.new.lessons))


def _wanted(
    lessons: SourceLessons, tags: Collection[str], old: Copies, commit: str, warn: Warn
) -> dict[str, Values]:
    """Return the lessons to keep. An unchanged one keeps the commit that it first came from."""
    wanted, any_of = {}, {tag.lower() for tag in tags}
    for id, record in lessons.approved.items():
        if not any_of or any_of & {tag.lower() for tag in record.tags}:
            values = record.stored()
            values["origin"] = values.get("origin", {}) | {"revision": commit}
            same = _content(old.lessons.get(id, {})) == _content(values)
            wanted[id] = old.lessons[id] if same else values
    for id, reason in lessons.unsettled.items():
        # A slip at the source must not take a lesson or its guards away from every repository.
        if id in old.lessons and not old.edited:
            wanted[id] = old.lessons[id]
            warn(f"{id} stays as it was last copied: {reason}")
        else:
            warn(f"{id} is {'copied without guards' if id in wanted else 'left out'}: {reason}")
    for id, slip in lessons.slips.items():
        last, new = old.lessons.get(id, {}), wanted.get(id, {})
        if (
            last.get("guards")
            and not old.edited
            and any(last.get(k) != new.get(k) for k in _GUARDING)
        ):
            wanted[id] = last
            warn(f"{id} stays as it was last copied: {slip}")
        else:
            warn(slip)
    if any_of and lessons.approved and not wanted:
        warn(f"none of its lessons has the tag {' or '.join(tags)}")
    return wanted


def _changes(name: str, old: Copies, new: Copies, lessons: SourceLessons) -> Iterator[LessonUpdate]:
    for id in sorted(old.lessons.keys() | new.lessons.keys()):
        before, after = old.lessons.get(id, {}), new.lessons.get(id, {})
        if not after:
            gone = "no longer has a wanted tag" if id in lessons.approved else "not in the source"
            reason = f"{lessons.retired[id]} at the source" if id in lessons.retired else gone
            yield LessonUpdate("withdrawn", f"{name}/{id}", before, after, reason)
        elif _content(before) != _content(after):
            yield LessonUpdate("changed" if before else "added", f"{name}/{id}", before, after)


def _content(values: Values) -> Values:
    """Return a copy's fields without the commit that it came from."""
    origin = values.get("origin")
    return values | {"origin": origin | {"revision": ""}} if isinstance(origin, dict) else values


def copied_sources(workspace: Workspace) -> list[str]:
    """Return the names of the sources that have copies in the working tree."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        names = sorted(os.listdir(workspace.root / FOLDER))
        return [name for name in names if os.path.lexists(workspace.root / copy_path(name))]
    return []


def current_copies(workspace: Workspace, name: str) -> Copies | None:
    """Return a source's copies, or None if it has none. Raise InputError at a symlink."""
    key = copy_path(name)
    if (path := workspace.require_inside(key)).resolve() != path:
        raise InputError(f"{key}: a symlink leads elsewhere; remove the link")
    if workspace.is_skipped(key) and not path.exists():
        raise InputError(f"{key} is outside the sparse checkout; add .hardwon to that first")
    if not path.exists():
        return None
    try:
        return read_copies(read_bytes(path, name=key, limit=MAX_FILE), key, ignore_warning)
    except InputError:
        return Copies(damaged=True)
