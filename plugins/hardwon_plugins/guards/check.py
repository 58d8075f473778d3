"""`check`: the guards in force, and the detectors, on a change or a command line."""

import os

from hardwon import UsageError, git
from hardwon.kernel import Kernel, pending_change, range_change, replace, start_commit
from hardwon.plugin import Violation, is_secret_file, redact, shorten
from hardwon.results import Checked
from hardwon_plugins.guards import tally
from hardwon_plugins.guards.engine import Run, detect, not_checked, settle
from hardwon_plugins.guards.in_force import GuardsInForce
from hardwon_plugins.guards.kind_registry import BROKEN
from hardwon_plugins.guards.model import Command
from hardwon_plugins.guards.waivers import Waivers


def check_guards(
    kernel: Kernel,
    *,
    base: str | None,
    staged: bool,
    command: str | None,
    from_ref: str | None = None,
) -> Checked:
    if command is not None and staged:
        raise UsageError("a command is checked alone; leave out --staged")
    workspace, warnings = kernel.workspace, list[str]()
    tip = ""
    if base and "..." in base:
        base, _, tip = (part or "HEAD" for part in base.partition("..."))
    start = start_commit(workspace, base) if not tip and (base or command is None) else None
    at = base and workspace.commit(base) if from_ref is None else workspace.commit(from_ref)
    in_force = GuardsInForce(kernel, warnings.append, at, alone=bool(from_ref))
    run = Run(in_force.guards, in_force.kinds)
    ids = [guard.lesson["id"] for guard in in_force.guards]
    if command is not None:
        found = run.on_command(Command(command, workspace.display(workspace.cwd), False, workspace))
        waivers = Waivers(command=command, ids=ids)
    else:
        if base and tip:
            change = range_change(workspace, base, tip := workspace.commit(tip))
        else:
            change = pending_change(workspace, start, base, staged=staged)
        found = run.on_change(change)
        if not tip or tip == git.head(workspace):  # The detectors know the history of HEAD.
            found += detect(kernel, change, warnings.append)
        if base:
            commits = git.log(workspace, f"{change.start}..{tip or 'HEAD'}", check=True)
            waivers = Waivers(change, messages="\n".join(each.message for each in commits), ids=ids)
        else:
            waivers = Waivers(change, variable=os.environ.get("HARDWON_ALLOW", ""), ids=ids)
    checked, unjudged = settle(found, waivers)
    tally.note(workspace.cache, [*checked.findings, *checked.waived, *checked.reminders])
    unchecked = list(in_force.broken)
    for each in unjudged:
        if each.action != "block" and each.kind != BROKEN:
            can_fail = each.action == "warn" and not each.advisory
            (unchecked if can_fail else warnings).append(not_checked(each))
    skipped = tuple(dict.fromkeys(unchecked))
    return replace(
        checked,
        findings=tuple(map(redacted, checked.findings)),
        waived=tuple(map(redacted, checked.waived)),
        reminders=tuple(map(redacted, tally.rarest_first(checked.reminders, workspace.cache))),
        skipped=skipped,
        warnings=tuple(dict.fromkeys([*warnings, *skipped])),
        guards=sum(guard.kind != BROKEN for guard in in_force.guards),
    )


def redacted(violation: Violation) -> Violation:
    """Return a violation without the secrets in the code or the waiver that it quotes."""
    code = shorten(redact(shorten(violation.code.strip(), 10_000))[0], 200)
    if code and is_secret_file(violation.path or ""):
        code = "[redacted]"
    return violation._replace(code=code, waiver=violation.waiver and redact(violation.waiver)[0])
