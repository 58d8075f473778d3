"""The `recall` command."""

from typing import Any

import click

import hardwon_plugins as features
from hardwon.cli import Shell, command, diff_option


@command(
    "recall",
    writes=False,
    examples="""
    hardwon recall --diff
    hardwon recall "retry failed payouts" --file src/payouts.py
    hardwon recall --diff origin/main --format markdown
    """,
)
@click.argument("words", metavar="[TASK]", nargs=-1)
@click.option("--file", "files", multiple=True, type=click.Path(), help="A file to be changed.")
@diff_option(
    "Include uncommitted changes. With BASE: use the changes since the merge base, "
    "and the lessons as they were there."
)
@click.option("--route", "routes", multiple=True, metavar="ROUTE", help="An affected URL path.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only lessons with this tag.")
@click.option("--limit", type=click.IntRange(0), default=5, metavar="N", help="Maximum hits (5).")
@click.option("--all", "everything", is_flag=True, help="Show every match.")
@click.option("--budget", type=click.IntRange(1), metavar="BYTES", help="Maximum output size.")
@click.option("--explain", is_flag=True, help="Say why other matching records are not shown.")
@click.option("--external", is_flag=True, help="Also ask the trusted external providers.")
@click.option("--history", is_flag=True, help="Add related commits from git's history.")
@click.option("--from", "from_ref", metavar="REF", help="Take the lessons from this git ref.")
def recall(
    shell: Shell, words: tuple[str, ...], limit: int, everything: bool, **options: Any
) -> None:
    """Show the few lessons that matter for a change."""
    if not (words or any(options[given] for given in ("files", "diff", "routes", "tags"))):
        shell.warn("nothing to search for; give a task, --file or --diff, or see `hardwon list`")
    task, max_hits = " ".join(words), None if everything else limit
    found = shell.memory.recall(task, limit=max_hits, format=shell.format, **options)
    if shell.format == "html" and not options["budget"]:  # A budget leaves no room for more.
        shell.emit(features.upkeep.change_overview(shell.memory, found, options["from_ref"]))
    else:
        shell.emit(found)
