"""The `doctor` command."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

import hardwon
from hardwon import GitError, HardwonError, Memory
from hardwon.cli import Shell, command
from hardwon.plugin import Diagnosis, Item, Report, count
from hardwon_plugins.commands.store_checks import check_nested_stores, check_repository
from hardwon_plugins.hosts import checkup

_MAX_LISTED = 5


@command("doctor", examples="hardwon doctor\nhardwon doctor --format json")
def doctor(shell: Shell) -> None:
    """Check the store, the plugins and the agents' set-up.

    It also shows what the hook has sent. It exits 1 if it finds an error.
    """
    workspace = shell.memory.workspace
    calls = checkup.logged_calls(workspace)
    warnings: list[str] = []
    with hardwon.open(workspace.cwd, on_warning=warnings.append) as memory:
        findings, active = _check_memory(memory, warnings)
    with contextlib.suppress(GitError):  # The findings above say why git does not work.
        findings += check_nested_stores(workspace)
    findings += checkup.check_hosts(shell.memory, calls)
    findings += [checkup.time_hook(workspace), *checkup.check_log(calls, warnings)]
    usage = checkup.usage(calls, active)
    usage["guards"] = [each._asdict() for each in shell.memory.guard_counts()]

    tally = Counter(finding.status for finding in findings)
    trouble = [count(tally[status], status) for status in ("error", "warning") if tally[status]]
    summary = f"Found {' and '.join(trouble)}." if trouble else "No problems found."
    data = {"findings": [finding._asdict() for finding in findings], **usage}
    shell.emit(Report("doctor", data, summary, [*map(_item, findings), *_usage_items(usage)]))
    if tally["error"]:
        click.get_current_context().exit(1)


def _check_memory(memory: Memory, warnings: list[str]) -> tuple[list[Diagnosis], list[str]]:
    """Check the config, store, index and plugins. Also return the active lessons' ids."""
    cache = memory.workspace.cache
    try:
        records, unreadable = memory.list(), memory.unreadable()
        start = time.perf_counter()
        searched = memory.recall("doctor").searched
        seconds = time.perf_counter() - start
        active = [record.id for record in memory.list(active=True)]
        plugins = memory.extensions.plugins()
        of_features = [each for answer in memory.kernel.emit("diagnose") for each in answer]
    except HardwonError as error:
        return [Diagnosis.of(_check_name(str(error), memory), "error", str(error))], []

    statuses = Counter(record.status for record in records)
    contents = f"{count(len(active), 'active lesson')}, {count(statuses['proposed'], 'proposal')}"
    usable = [each.name for each in plugins if each.state in ("built-in", "enabled")]
    ok_messages = {
        "config": "valid",
        "store": contents,
        "index": f"{count(searched, 'record')}, searched in {seconds * 1000:.0f} ms",
        "plugins": ", ".join(usable),
    }
    borrowed = memory.kernel.borrowed()
    found = [
        Diagnosis.of(_check_name(each, memory), "error" if each in unreadable else "warning", each)
        for each in dict.fromkeys(warnings)
        if not (borrowed and each == borrowed.notice)
    ]
    found += [
        Diagnosis.of("plugins", "error" if each.state == "broken" else "warning", each.problem)
        for each in plugins
        if each.problem
    ]
    if not os.access(cache, os.W_OK):
        message = f"{cache} cannot be written, so every call indexes again"
        found.append(Diagnosis("index", "warning", message, "check the folder's permissions"))
    findings = [
        finding
        for check, message in ok_messages.items()
        for finding in [f for f in found if f.check == check] or [Diagnosis(check, "ok", message)]
    ]
    return [*findings, *check_repository(memory.workspace, records), *of_features], active


def _check_name(problem: str, memory: Memory) -> str:
    """Return the check that a problem belongs to, judging by how its message starts."""
    where = problem.partition(": ")[0]
    if where.startswith((".hardwon/config.", ".codedecay/config.", "codedecay.config.")):
        return "config"
    if where.startswith((str(memory.workspace.cache), "SQLite")):
        return "index"
    return "plugins" if where.startswith(("plugin ", "provider ")) else "store"


def _item(finding: Diagnosis) -> Item:
    remedy = [f"to fix it: {finding.remedy}"] if finding.remedy else []
    return Item(f"{finding.check}: {finding.message}", finding.status, remedy)


def _usage_items(usage: dict[str, Any]) -> Iterator[Item]:
    sessions = [
        f"{each['host']} {each['session'][:8]}{' (subagent)' * ('/' in each['session'])}: "
        f"{count(each['bytes'], 'byte')}, {count(each['lessons'], 'lesson')}, "
        f"{count(each['calls'], 'call')}"
        for each in usage["sessions"]
    ]
    most = [f"{each['id']}: {count(each['times'], 'time')}" for each in usage["most_sent"]]
    lists = {"Sent per session": sessions, "Sent most": most, "Never sent": usage["never_sent"]}
    lists["Guards that fired here"] = [_describe_count(each) for each in usage["guards"]]
    for title, lines in lists.items():
        more = [f"and {len(lines) - _MAX_LISTED:,} more"] if len(lines) > _MAX_LISTED else []
        if lines:
            yield Item(title, "", [*lines[:_MAX_LISTED], *more])


def _describe_count(each: dict[str, Any]) -> str:
    """Return one entry of `Memory.guard_counts()` as a line."""
    fired = count(each["fired"], "finding")
    return f"{each['record_id']} ({each['kind']}): {fired}, {each['waived']:,} waived"
