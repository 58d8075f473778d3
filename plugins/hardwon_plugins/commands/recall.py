"""`recall`."""

from __future__ import annotations

from typing import Any

import click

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
@click.option("--file", "files", multiple=True, type=click.Path(), help="A file that it touches.")
@diff_option("Add git's changes. With BASE: all since the merge base, by the lessons there.")
@click.option("--route", "routes", multiple=True, metavar="ROUTE", help="A URL path it touches.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only lessons with this tag.")
@click.option("--limit", type=click.IntRange(0), default=5, metavar="N", help="Most hits (5).")
@click.option("--all", "everything", is_flag=True, help="Every match.")
@click.option("--budget", type=click.IntRange(1), metavar="BYTES", help="Most output.")
@click.option("--explain", is_flag=True, help="Say why other matching records are not shown.")
@click.option("--external", is_flag=True, help="Also ask the trusted external providers.")
@click.option("--history", is_flag=True, help="Fill spare places with commits.")
def recall(
    shell: Shell,
    words: tuple[str, ...],
    limit: int,
    everything: bool,
    **options: Any,
) -> None:
    """Show the few lessons that matter for a change."""
    if not (words or any(options[given] for given in ("files", "diff", "routes", "tags"))):
        shell.warn("nothing was asked; give a task, --file or --diff, or see `hardwon list`")
    result = shell.memory.recall(
        " ".join(words),
        limit=None if everything else limit,
        format=shell.format,
        **options,
    )
    shell.emit(result)
