"""The review steps, each a command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from hardwon import LifecycleError, NotFoundError, Record
from hardwon.cli import Shell, command
from hardwon.plugin import Report, count
from hardwon_plugins.commands.items import brief

actor_option = click.option("--actor", metavar="NAME", help="Who decides. Git's user by default.")
reason_option = click.option("--reason", default="", help="Why, for the audit trail.")


def _report(action: str, done: str, records: Sequence[Record]) -> Report:
    data = {"records": [record.to_json() for record in records]}
    shared = any(record.tier == "project" for record in records)
    hint = "Commit .hardwon/memory to share this with the team." if shared else ""
    if action == "promote":
        hint = "A proposal is not recalled until you approve it: run `hardwon review`."
    summary = f"{done} {count(len(records), 'record')}."
    return Report(action, data, summary, [brief(record) for record in records], hint)


def _step(action: str, done: str, help: str) -> click.Command:
    @command(action, help=help, examples=f'hardwon {action} ID --reason "..."')
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @actor_option
    @reason_option
    @click.option("--evidence", multiple=True, help="What backs the decision, such as a link.")
    def run(shell: Shell, ids: tuple[str, ...], **details: Any) -> None:
        records, refused = [], []
        for id in dict.fromkeys(ids):
            try:
                records.append(getattr(shell.memory, action)(id, **details))
            except (LifecycleError, NotFoundError) as error:
                refused.append(str(error))
        if records:
            shell.emit(_report(action, done, records))
        if refused:
            raise LifecycleError("\n".join(refused))

    return run


approve = _step("approve", "Approved", "Vouch for a proposal's exact text, and share it.")
reject = _step("reject", "Rejected", "Turn a proposal down. It is not proposed again.")
supersede = _step("supersede", "Superseded", "Retire a lesson that a newer one replaces.")
expire = _step("expire", "Expired", "Retire a lesson that is no longer true.")
revoke = _step("revoke", "Revoked", "Retire a lesson that was wrong.")
promote = _step("promote", "Proposed", "Propose a private note for the team.")


@command(
    "quarantine",
    examples="""
    hardwon quarantine --branch try-redis --reason "the experiment failed"
    hardwon quarantine --branch try-redis --restore
    """,
)
@click.argument("id", required=False)
@click.option("--branch", metavar="NAME", help="Everything written on this branch.")
@click.option("--run", metavar="ID", help="Everything written in this run.")
@click.option("--restore", is_flag=True, help="Undo a quarantine.")
@actor_option
@reason_option
def quarantine(shell: Shell, restore: bool, **options: Any) -> None:
    """Take a failed experiment's records out of recall."""
    records = shell.memory.quarantine(restore=restore, **options)
    shell.emit(_report("quarantine", "Restored" if restore else "Quarantined", records))
