"""The commands that change a record's status: `approve`, `reject` and the rest."""

from collections.abc import Sequence
from typing import Any

import click

from hardwon import LifecycleError, NotFoundError, Record
from hardwon.cli import Shell, actor_option, command, reason_option
from hardwon.plugin import Report, count
from hardwon_plugins.renderers.items import brief

_WHICH_TO_USE = (
    "Use `revoke` for a lesson that was wrong, `expire` if it is no longer true, `supersede` if "
    "another replaces it, and `reject` for a proposal. `mute` hides one from you alone, and "
    "`forget` deletes it with its history."
)


def _report(action: str, done: str, records: Sequence[Record]) -> Report:
    data = {"records": [record.to_json() for record in records]}
    shared = any(record.tier == "project" for record in records)
    hint = "Commit .hardwon/memory to share this with the team." if shared else ""
    if action == "promote":
        hint = "A proposal is not recalled until you approve it: run `hardwon review`."
    summary = f"{done} {count(len(records), 'record')}."
    return Report(action, data, summary, [brief(record) for record in records], hint)


def _status_command(action: str, done: str, help: str) -> click.Command:
    help += "" if action in ("approve", "promote") else f"\n\n{_WHICH_TO_USE}"

    @command(action, help=help, examples=f'hardwon {action} ID --reason "..."')
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @actor_option
    @reason_option
    @click.option("--evidence", multiple=True, help="Evidence for the decision, such as a link.")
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


approve = _status_command("approve", "Approved", "Approve a proposal's exact text, and share it.")
reject = _status_command("reject", "Rejected", "Reject a proposal. It is not proposed again.")
supersede = _status_command("supersede", "Superseded", "Retire a lesson that a newer one replaces.")
expire = _status_command("expire", "Expired", "Retire a lesson that is no longer true.")
revoke = _status_command("revoke", "Revoked", "Retire a lesson that was wrong.")
promote = _status_command("promote", "Proposed", "Propose a private note for the team.")


@command(
    "quarantine",
    examples="""
    hardwon quarantine --branch try-redis --reason "the experiment failed"
    hardwon quarantine --branch try-redis --restore
    """,
)
@click.argument("id", required=False)
@click.option("--branch", metavar="NAME", help="All records written on this branch.")
@click.option("--run", metavar="ID", help="All records written in this run.")
@click.option("--restore", is_flag=True, help="Undo a quarantine.")
@actor_option
@reason_option
def quarantine(shell: Shell, restore: bool, **options: Any) -> None:
    """Exclude a failed experiment's records from recall."""
    records = shell.memory.quarantine(restore=restore, **options)
    shell.emit(_report("quarantine", "Restored" if restore else "Quarantined", records))
