"""The `prove` and `guard` commands."""

from typing import Any

import click

from hardwon import UsageError
from hardwon.cli import Shell, command
from hardwon.plugin import Report, count
from hardwon_plugins.guards.options import guard_options, pop_guards, with_keys
from hardwon_plugins.guards.proof_text import proof_items
from hardwon_plugins.renderers.items import full


@command("prove", examples="hardwon prove no-mocks\nhardwon prove no-mocks --fix 3f2a9c1")
@click.argument("id")
@click.option("--fix", metavar="COMMIT", help="The commit that fixed the bug.")
@click.option(
    "--commits", type=click.IntRange(0), default=300, metavar="N", help="Commits to replay (300)."
)
@click.option("--all", "in_full", is_flag=True, help="List every commit and match, not five.")
def prove(shell: Shell, id: str, fix: str | None, commits: int, in_full: bool) -> None:
    """Try a lesson's guards on the history and on today's code.

    It judges the guards themselves. To judge a change by them, use `check`.

    Firing on the bug shows only that a guard is wired. The share of past commits that it speaks on
    shows whether it will annoy. It exits 1 if an example, the bug or the fix is judged wrongly.
    """
    proof = shell.memory.prove(id, fix=fix, commits=commits)
    summary = f"{proof.record.title} ({proof.record.id})"
    items = proof_items(proof, None) if in_full else proof_items(proof)
    shell.emit(Report("prove", proof.to_json(), summary, items, "", (*proof.warnings,)))
    if not proof.holds:
        click.get_current_context().exit(1)


@command(
    "guard",
    examples="""
    hardwon guard no-mocks --forbid 'unittest\\.mock' --exclude 'tests/legacy/*'
    hardwon guard no-mocks --change 1 --block
    hardwon guard no-mocks --remove 1
    """,
)
@click.argument("id")
@guard_options
@click.option("--warn", is_flag=True, help="Let the guards only warn.")
@click.option("--change", type=click.IntRange(1), metavar="N", help="Change the Nth guard.")
@click.option("--remove", type=click.IntRange(1), metavar="N", help="Remove the Nth guard.")
def guard(
    shell: Shell, id: str, warn: bool, change: int | None, remove: int | None, **options: Any
) -> None:
    """Add, change or remove a lesson's guards.

    Options such as --block apply to the guards that are added, or else to those that it has.
    """
    record = shell.memory.get(id)
    guards, (new, keys) = [dict(each) for each in record.guards], pop_guards(options)
    keys |= {"action": "warn"} if warn else {}
    if (number := change or remove or 0) > len(guards):
        raise UsageError(
            f"{record.id} has {count(len(guards), 'guard')}; `hardwon show` lists them"
        )
    if remove:
        if new or keys or change:
            raise UsageError("--remove stands alone; make other changes after it")
        del guards[number - 1]
    elif change:
        old = guards[number - 1]
        changed = [old | each if each.keys() & old.keys() else each for each in new] or [old]
        guards[number - 1 : number] = with_keys(changed, keys)
    elif new or keys:
        guards = [*guards, *with_keys(new, keys)] if new else with_keys(guards, keys)
    else:
        raise UsageError("say what to add or change, such as --forbid RE or --block")
    record = shell.memory.edit(record.id, guards=guards)
    hint = f"Try it with `hardwon prove {record.id}`." if guards else ""
    if not record.guards_approved:
        hint += f" The change counts once you run `hardwon approve {record.id}`."
    shell.emit(Report("guard", {"record": record.to_json()}, items=[full(record)], hint=hint))
