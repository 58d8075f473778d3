"""The checks of `doctor` on each host's settings, the hook's speed and the hook's log."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from hardwon import HardwonError, InputError, Memory
from hardwon.plugin import Diagnosis, Workspace, count
from hardwon_plugins.hosts.entries import ENTRIES, Entries
from hardwon_plugins.hosts.log import Call, Log
from hardwon_plugins.hosts.setup_plan import provider_keys, read_document, used_by_another

_TRIAL_SESSION = "hardwon-doctor"
_SLOW_SECONDS = 0.5
_RECENT_SECONDS = 7 * 24 * 3600
_MAX_LISTED = 5


def logged_calls(workspace: Workspace) -> list[Call]:
    """Return the logged hook calls, without the trial runs of `doctor`."""
    return [call for call in Log(workspace.cache).calls() if call.session != _TRIAL_SESSION]


def check_hosts(memory: Memory, calls: Sequence[Call]) -> list[Diagnosis]:
    """Return a finding for each host that has any of hardwon's entries."""
    findings = []
    for host in ENTRIES:
        try:
            finding = _check_host(memory, host, any(call.host == host for call in calls))
        except InputError as error:
            finding = Diagnosis.of(host, "warning", str(error))
        if finding:
            findings.append(finding)
    remedy = "run `hardwon setup claude`, or codex, gemini, copilot or cursor"
    none_set_up = Diagnosis("hosts", "warning", "no agent is set up in this repository", remedy)
    if not findings and calls and calls[-1].time > time.time() - _RECENT_SECONDS:
        message = f"{calls[-1].host} calls the hook from a bundle or from your own settings"
        return [Diagnosis("hosts", "ok", message)]
    return findings or [none_set_up]


def _check_host(memory: Memory, host: str, was_called: bool) -> Diagnosis | None:
    workspace, wanted = memory.workspace, list[str]()
    present: set[str] = set()
    programs: set[str] = set()
    outdated, unforwarded = False, list[str]()
    for entries in ENTRIES[host]:
        wanted += [*entries.hooks, "MCP"] if entries.server else entries.hooks
        if not present and _serves_another(workspace, host, entries):
            continue
        for name in filter(None, (entries.path, entries.local)):
            settings = read_document(workspace, name).settings()
            present |= {*entries.hooked_events(settings), *["MCP"] * entries.has_server(settings)}
            programs |= entries.programs(settings)
            outdated |= entries.is_outdated(settings, host)
            if entries.forward and entries.has_server(settings):
                with contextlib.suppress(HardwonError):  # A bad config has its own finding.
                    unforwarded += entries.unforwarded(settings, provider_keys(memory))
    if not present:
        return None
    if not_found := sorted(program for program in programs if not shutil.which(program)):
        remedy = "put hardwon on the PATH, or remove these entries and set up again with --local"
        message = f"its settings start {not_found[0]}, which is not found"
        return Diagnosis(host, "error", message, remedy)
    is_local = any(os.path.isabs(program) for program in programs)
    remedy = f"run `hardwon setup {host}{' --local' * is_local} --apply`"
    if outdated:
        message = "an earlier release set it up, so guards stop nothing and PowerShell runs no hook"
        return Diagnosis(host, "warning", message, remedy)
    if missing := [part for part in wanted if part not in present]:
        return Diagnosis(host, "warning", f"its settings lack {', '.join(missing)}", remedy)
    if unforwarded:
        return Diagnosis(host, "warning", f"it keeps {unforwarded[0]} from the MCP server", remedy)
    if host == "codex" and not was_called:
        remedy = (
            "start Codex in this folder, trust it, and approve the hooks; "
            "until then it skips them without a word"
        )
        return Diagnosis(host, "warning", "set up, but it has not called the hook yet", remedy)
    state = "the hook has been called" if was_called else "the hook has not been called yet"
    return Diagnosis(host, "ok", f"hooks and the MCP server are set up; {state}")


def _serves_another(workspace: Workspace, host: str, entries: Entries) -> bool:
    """Return whether a file that hosts share counts as another host's: one in use, or the first."""
    first = next(name for name, files in ENTRIES.items() if entries in files)
    return first != host or used_by_another(workspace, host, entries)


def time_hook(workspace: Workspace) -> Diagnosis:
    """Time two runs of the prompt hook and report the faster. The first may fill caches."""
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": _TRIAL_SESSION,
        "prompt": "fix the test",
    }
    start_up = "from hardwon_plugins.commands import main; main()"
    times = []
    for _ in range(2):
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-P", "-c", start_up, "hook", "claude"],
            input=json.dumps(event).encode(),
            cwd=workspace.cwd,
            capture_output=True,
        )
        times.append(time.perf_counter() - start)
    if done.returncode:
        return Diagnosis("hook", "error", "the hook does not start", "install hardwon again")
    message = f"a prompt takes {min(times) * 1000:.0f} ms"
    if min(times) < _SLOW_SECONDS:
        return Diagnosis("hook", "ok", message)
    remedy = "run this again on an idle machine; if it stays slow, check the index and the disk"
    return Diagnosis("hook", "warning", message, remedy)


def check_log(calls: Sequence[Call], known: Collection[str]) -> Iterator[Diagnosis]:
    """Yield the hook's recent problems, except those that are already `known`."""
    failed = [call for call in calls if call.problem and call.time > time.time() - _RECENT_SECONDS]
    times = Counter(call.problem for call in failed)
    latest = {call.problem: call for call in failed if call.problem not in known}
    for call in sorted(latest.values(), key=lambda call: -call.time)[:_MAX_LISTED]:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(call.time))
        message = f"{count(times[call.problem], 'call')}, the last on {when}: {call.problem}"
        yield Diagnosis.of("hook log", "warning", message)


def usage(calls: Sequence[Call], active: Sequence[str]) -> dict[str, Any]:
    """Return what each session was sent, newest first, and the lessons sent most and never."""
    grouped: dict[tuple[str, str], list[Call]] = {}
    for call in reversed([call for call in calls if call.session]):
        grouped.setdefault((call.host, call.session), []).append(call)
    sessions = [
        {
            "host": host,
            "session": session,
            "calls": len(group),
            "lessons": len({id for call in group for id in call.sent}),
            "bytes": sum(call.bytes for call in group),
        }
        for (host, session), group in grouped.items()
    ]
    sent = Counter(id for call in calls for id in call.sent)
    return {
        "sessions": sessions,
        "most_sent": [{"id": id, "times": times} for id, times in sent.most_common(_MAX_LISTED)],
        "never_sent": [id for id in active if id not in sent] if sessions else [],
    }
