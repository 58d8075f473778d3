"""The checks of `doctor` on copies, snapshots and mutes. None of them contacts a source."""

import time
from collections.abc import Iterator

from hardwon import InputError
from hardwon.kernel import Kernel, read_mutes
from hardwon.plugin import Diagnosis, count
from hardwon_plugins.sharing.api import Sharing
from hardwon_plugins.sharing.copies import copy_path
from hardwon_plugins.sharing.plan import copied_sources, current_copies
from hardwon_plugins.sharing.remote import public_address

_UPDATE = "run `hardwon update --apply`"
_DAY = 24 * 3600
_OLD_SNAPSHOT = 30 * _DAY


def diagnose_sharing(kernel: Kernel) -> Iterator[Diagnosis]:
    """Yield a finding for each source, each shared provider, an old branch and the mutes."""
    if borrowed := kernel.borrowed():
        yield Diagnosis("branch", "ok", borrowed.notice)
    yield from _check_copies(kernel)
    for name, refreshed in Sharing(kernel).snapshots().items():
        if refreshed is None:
            remedy = "run `hardwon trust`, then `hardwon update --apply`"
            yield Diagnosis("snapshot", "warning", f"{name} is shared, but has no snapshot", remedy)
        elif (age := max(time.time() - refreshed, 0)) > _OLD_SNAPSHOT:
            yield Diagnosis("snapshot", "warning", f"{name} is {_span(age)} old", _UPDATE)
        else:
            yield Diagnosis("snapshot", "ok", f"{name} is {_span(age)} old")
    if muted := sorted(read_mutes(kernel.workspace)):
        yield Diagnosis("muted", "ok", f"{', '.join(muted)}; `hardwon unmute ID` brings one back")


def _check_copies(kernel: Kernel) -> Iterator[Diagnosis]:
    sources = {source.name: source for source in Sharing(kernel).sources()}
    for name in (name for name in copied_sources(kernel.workspace) if name not in sources):
        yield Diagnosis(
            "extends", "warning", f"{name} has copies, but has left the config", _UPDATE
        )
    for name, source in sources.items():
        if kernel.workspace.is_skipped(copy_path(name)):
            continue
        try:
            copies = current_copies(kernel.workspace, name)
        except InputError as error:
            yield Diagnosis.of("extends", "warning", str(error))
            continue
        wanted = {"repo": public_address(source.repo), "rev": source.rev, "tags": [*source.tags]}
        if copies is None:
            yield Diagnosis("extends", "warning", f"{name} has no copies yet", _UPDATE)
        elif copies.edited:
            message = f"{copy_path(name)} was edited by hand"
            yield Diagnosis("extends", "warning", message, "run `hardwon update` to see how")
        elif any((copies.header.get(key) or None) != (wanted[key] or None) for key in wanted):
            yield Diagnosis("extends", "warning", f"{name} has changed in the config", _UPDATE)
        else:
            lessons, commit = count(len(copies.lessons), "lesson"), str(copies.header.get("commit"))
            yield Diagnosis("extends", "ok", f"{name}, {lessons} from commit {commit[:12]}")


def _span(seconds: float) -> str:
    size, unit = next(
        (x for x in ((_DAY, "day"), (3600, "hour")) if seconds >= x[0]), (60, "minute")
    )
    return count(int(seconds // size), unit)
