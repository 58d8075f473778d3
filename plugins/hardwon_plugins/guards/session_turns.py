"""Judging all that a session has changed: when it begins, and at the end of each turn."""

from pathlib import Path

from hardwon import HardwonError, git, kernel as core
from hardwon.plugin import Change, Checked
from hardwon_plugins.guards import tally
from hardwon_plugins.guards.agent_text import ruling_on
from hardwon_plugins.guards.engine import detect
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.guards.session import GuardSession
from hardwon_plugins.guards.session_change import changed_since, session_change
from hardwon_plugins.guards.session_run import SessionRun, remind, unsaid, waiver_notices
from hardwon_plugins.guards.table import table_version
from hardwon_plugins.guards.waivers import Waivers


def note_start(session: GuardSession) -> None:
    """Count what is already wrong, or waived, as said."""
    notices, checked = dict(session.notices), _check(session, None)[0]
    session.notices = notices
    unsaid(session, [*checked.findings, *checked.waived, *checked.reminders])
    for key in waiver_notices(checked.waived):
        session.markers.is_new(key)


def end_turn(session: GuardSession) -> Ruling:
    with session.open() as kernel:
        checked, change = _check(session, kernel)
        asides = kernel.emit("end_of_turn", change=change, session=session.id)
    findings = unsaid(session, checked.findings)
    tally.note(session.workspace.cache, [*findings, *unsaid(session, checked.waived)])
    ruling = ruling_on("end", findings)
    text = "\n\n".join(filter(None, [ruling.text, *asides]))
    ruling = ruling._replace(text=text)
    if text or not session.markers.get("held for a cue"):
        ruling = remind(session, ruling, unsaid(session, checked.reminders))
    if ruling.text and not text:
        session.markers.put("held for a cue", value=True)
    _note_for_person(session, checked)
    return ruling._replace(deny=bool(ruling.text))


def end_extra_turn(session: GuardSession) -> Ruling:
    _note_for_person(session, _check(session, None)[0])
    return Ruling()


def _note_for_person(session: GuardSession, checked: Checked) -> None:
    """Tell the person of the agent's waivers, and of guards that are off or cannot judge."""
    workspace, markers = session.workspace, session.markers
    session.notices.update(waiver_notices(checked.waived))
    is_as_it_was = markers.get("table") == table_version(workspace)
    if is_as_it_was or not (session.complete and (then := markers.get("guards"))):
        return
    now, began = session.table().identities, (markers.get("start") or [0])[0]
    ids = {(then | now)[key] for key in then.keys() ^ now.keys()}
    # Until such an edit is committed the old guard holds too, so the table does not show it.
    edited = git.changed_files(workspace, "HEAD", under=[".hardwon"], check=False)
    ids |= {Path(path).stem for path in edited if changed_since(workspace, path, began)}
    for id in sorted(ids.intersection(then.values())):
        session.tell(f"the guarded lesson {id} was changed or turned off during this session")


def _check(session: GuardSession, kernel: "core.Kernel | None") -> tuple[Checked, Change]:
    """Return what the session's change breaks, and that change. Detectors need `kernel`."""
    workspace, table = session.workspace, session.table()
    began, head_then = session.markers.get("start") or (0, git.head(workspace))
    change, messages = session_change(workspace, began, head_then)
    change.session_messages = messages
    if any(file.old_path not in ("", file.path) for file in change.files):
        from hardwon_plugins.guards.moves import following_moves

        following_moves(workspace, table.on_files)  # The cached guards know only committed moves.
    paths = (path for file in change.files for path in (file.path, file.old_path))
    run = SessionRun(session, table, [g for g in table.for_paths(paths) if g.may_fire(change)])
    found = run.on_change(change)
    if kernel:
        change.files = [f for f in change.files if changed_since(workspace, f.path, began)]
        try:
            found += detect(kernel, change, session.warn) if change.files else []
        except HardwonError as error:
            session.warn(str(error))
    return run.settle(found, Waivers(change, messages, ids=table.ids)), change
