"""The `prove` and `guard` commands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from hardwon import UsageError
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, Violation, count, shorten
from hardwon_plugins.guards.check_command import place_of
from hardwon_plugins.guards.options import guard_options, pop_guards, with_keys
from hardwon_plugins.renderers.items import full

if TYPE_CHECKING:
    from hardwon_plugins.guards.prove import Proof

_MAX_EXAMPLES = 5


@command("prove", examples="hardwon prove no-mocks\nhardwon prove no-mocks --fix 3f2a9c1")
@click.argument("id")
@click.option("--fix", metavar="COMMIT", help="The commit that fixed the bug.")
@click.option(
    "--commits", type=click.IntRange(0), default=300, metavar="N", help="Commits to replay (300)."
)
def prove(shell: Shell, id: str, fix: str | None, commits: int) -> None:
    """Try a lesson's guards on the history and on today's code.

    Firing on the bug shows only that a guard is wired. The number of past commits that it flags
    shows whether it will annoy. It exits 1 if an example, the bug or the fix is judged wrongly.
    """
    proof = shell.memory.prove(id, fix=fix, commits=commits)
    summary = f"{proof.record.title} ({proof.record.id})"
    shell.emit(
        Report("prove", proof.to_json(), summary, proof_items(proof), "", (*proof.warnings,))
    )
    if not proof.holds:
        click.get_current_context().exit(1)


def proof_items(proof: "Proof") -> list[Item]:
    """Return a proof as report items. `review` shows these too."""
    items = [Item(problem, "wrong") for problem in proof.problems]
    if proof.examples and not proof.problems:
        items.append(Item(f"{count(proof.examples, 'example')} judged as labelled", "ok"))
    if proof.fix:
        bug = "Fires" if proof.fires_on_bug else "Does not fire"
        fix = "Silent" if proof.silent_on_fix else "Fires"
        items.append(Item(f"{bug} when {proof.fix[:12]} is taken back", _ok(proof.fires_on_bug)))
        items.append(Item(f"{fix} on that fix", _ok(proof.silent_on_fix)))
    if not proof.judges_changes:
        return [*items, Item("A command guard is tried only on its `bad` and `good` examples")]
    rows = [
        f"{c.commit[:12]} {shorten(c.subject, 80)}\n    {_where(c.findings[0])}"
        for c in proof.flagged
    ]
    title = f"Would have flagged {len(rows):,} of the last {count(proof.commits, 'commit')}"
    items.append(Item(title, lines=_first_few(rows)))
    if not (proof.present or any("forbid" in guard for guard in proof.record.guards)):
        return items  # The other kinds judge changes, and never a line as it stands.
    title = f"{count(len(proof.present), 'line')} of today's code would be flagged if added now"
    return [*items, Item(title, lines=_first_few([_where(each) for each in proof.present]))]


def _ok(holds: bool | None) -> str:
    return "ok" if holds else "wrong"


def _where(found: Violation) -> str:
    return place_of(found) + (found.code or found.message)


def _first_few(rows: Sequence[str]) -> list[str]:
    more = len(rows) - _MAX_EXAMPLES
    return [*rows[:_MAX_EXAMPLES], *([f"… and {more:,} more"] if more > 0 else [])]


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
