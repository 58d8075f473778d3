"""The `update` command."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import click

from hardwon import HardwonError, Record, UsageError
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count, printable
from hardwon.results import ExtendsEntry
from hardwon_plugins.sharing import report
from hardwon_plugins.sharing.copies import copy_path
from hardwon_plugins.sharing.plan import Plan, apply_plan, copied_sources, plan_removal, plan_update
from hardwon_plugins.sharing.remote import public_address

_NOTHING_CONFIGURED = (
    "Nothing to update: the config has no `extends`, and no provider with `shared: true`."
)
_EDITED = (
    "its copies were edited by hand, and an update would overwrite that; to keep a change, make "
    "it a lesson here with `hardwon remember --supersedes ID`, then pass --force"
)


@command(
    "update",
    examples="""
    hardwon update
    hardwon update --apply
    hardwon update org --latest --apply
    hardwon update --check
    """,
)
@click.argument("names", metavar="[NAME]...", nargs=-1, type=str.lower)
@click.option("--apply", is_flag=True, help="Make the changes. Without it, only a preview.")
@click.option("--latest", is_flag=True, help="Move a `rev` that is a tag or commit to the newest.")
@click.option("--check", is_flag=True, help="Exit 1 if a copy is outdated, edited or revoked.")
@click.option("--force", is_flag=True, help="Overwrite copies that were edited by hand.")
def update(shell: Shell, names: tuple[str, ...], **flags: bool) -> None:
    """Copy lessons from other repositories and shared providers.

    The approved lessons of each source under `extends` go to .hardwon/shared/, for you to commit.
    Each provider with `shared: true` goes to a private snapshot, which --check leaves out.
    """
    if flags["check"] and flags["apply"]:
        raise UsageError("--check changes nothing; leave out --apply")
    memory, run = shell.memory, _Run(shell, **flags)
    sources = {source.name: source for source in memory.sharing.sources()}
    providers = list(memory.sharing.snapshots())
    removed = [name for name in copied_sources(memory.workspace) if name.lower() not in sources]
    known = [*sources, *removed, *providers]
    if unknown := [name for name in names if name not in known]:
        choices = f"choose from {', '.join(known)}" if known else "add it under `extends`"
        raise UsageError(f'no source or shared provider is named "{unknown[0]}"; {choices}')
    for name in (name for name in (*sources, *removed) if name in names or not names):
        run.attempt("sources", name, partial(run.update_source, name, sources.get(name)))
    for name in (name for name in providers if name in names or not names):
        if not run.check:
            run.attempt("providers", name, partial(run.update_snapshot, name))
    shell.emit(run.report() if known else Report("update", run.data, _NOTHING_CONFIGURED))
    if run.failed or (run.check and (run.outdated or run.retired)):
        click.get_current_context().exit(1)


class _Run:
    """One run of the command. A source that fails does not stop the others."""

    def __init__(
        self, shell: Shell, *, apply: bool, latest: bool, check: bool, force: bool
    ) -> None:
        self._shell, self._memory = shell, shell.memory
        self._apply, self._latest, self._force, self.check = apply, latest, force, check
        self._items: list[Item] = []
        self._to_commit = self._edited = False
        self.data: dict[str, Any] = {"applied": apply, "sources": [], "providers": []}
        self.failed = self.outdated = self.retired = 0

    def attempt(self, kind: str, name: str, step: Callable[[], dict[str, Any]]) -> None:
        try:
            self.data[kind].append({"name": name, "error": "", **step()})
        except (HardwonError, OSError) as error:
            self.failed += 1
            self.data[kind].append({"name": name, "error": str(error)})
            self._shell.warn(f"{name} is left as it was: {error}")

    def update_source(self, name: str, source: ExtendsEntry | None) -> dict[str, Any]:
        plan = self._plan(source) if source else plan_removal(self._memory, name)
        own = self._own if plan.changes or plan.retired else []
        overridden = {r.id for r in own if r.provider == "local"}
        # A lesson that this repository has retired too needs nothing more.
        settled = {r.id for r in own if r.status != "approved"}
        plan.retired = [each for each in plan.retired if each.id not in settled]
        item = report.source_item(plan, overridden)
        if self._apply and plan.edited and not self._force:
            self._items.append(item._replace(label="not updated"))
            raise UsageError(_EDITED)
        if self._apply:
            apply_plan(self._memory, plan)
            if plan.new and (problem := self._memory.workspace.why_ignored(copy_path(name))):
                self._shell.warn(problem)
        self._items.append(item)
        self._to_commit |= plan.outdated
        self._edited |= plan.edited
        self.outdated += plan.outdated
        self.retired += len(plan.retired)
        return report.source_json(plan, overridden)

    def update_snapshot(self, name: str) -> dict[str, Any]:
        if not any(p.name == name and p.trusted for p in self._memory.extensions.providers()):
            # Trust is each user's own choice, so the lack of it is no failure.
            self._shell.warn(
                f'provider "{name}" is not trusted, so it is skipped; run `hardwon trust`'
            )
            return {"skipped": True}
        self._announce(f"Listing the provider {name}")
        refreshed = self._memory.sharing.refresh_snapshot(name, apply=self._apply)
        self._items.append(report.snapshot_item(name, refreshed))
        self.outdated += bool(refreshed.added or refreshed.changed or refreshed.withdrawn)
        return report.snapshot_json(refreshed)

    def report(self) -> Report:
        outdated, hint = count(self.outdated, "source"), ""
        parts = [f"{outdated} {'updated' if self._apply else 'to update'}"] * bool(self.outdated)
        parts += [f"{count(self.retired, 'lesson')} retired since"] * bool(self.retired)
        parts += [f"{count(self.failed, 'source')} failed"] * bool(self.failed)
        if self._apply and self._to_commit:
            hint = "Review the changes in .hardwon/, and commit them."
        elif self.outdated and not self._apply:
            flags = " --latest" * self._latest + " --apply" + " --force" * self._edited
            hint = f"Nothing was written. `hardwon update{flags}` makes these changes."
        elif self.retired:
            hint = "Move on with `hardwon update --latest --apply`, or `hardwon revoke` them here."
        nothing = "Everything is up to date." if self._items else "Nothing was compared."
        summary = f"{', '.join(parts)}." if parts else nothing
        return Report("update", self.data, summary, self._items, hint)

    @cached_property
    def _own(self) -> list[Record]:
        return self._memory.list(tier="project")

    def _plan(self, source: ExtendsEntry) -> Plan:
        def warn(warning: str) -> None:
            self._shell.warn(f"{source.name}: {warning}")

        self._announce(f"Fetching {source.name} from {public_address(source.repo)}")
        return plan_update(self._memory, source, warn, latest=self._latest, look_ahead=self.check)

    def _announce(self, contact: str) -> None:
        self._shell.flush()
        click.echo(printable(contact), err=True)
