"""The `index` command."""

import contextlib
import os

import click

from hardwon.cli import Shell, command
from hardwon.plugin import Report, count

_BACKGROUND_NICENESS = 10


@command("index", examples="hardwon index --history")
@click.option("--history", is_flag=True, help="Index git's history too, and wait until it is done.")
@click.option("--rebuild", is_flag=True, help="With --history: read every commit again.")
@click.option("--background", is_flag=True, hidden=True)
def index(shell: Shell, history: bool, rebuild: bool, background: bool) -> None:
    """Bring the search index up to date.

    Other commands do so by themselves, but leave a long history to a background process.
    """
    if rebuild and not history:
        raise click.UsageError("--rebuild needs --history")
    if background:
        with contextlib.suppress(AttributeError, OSError):  # Windows has no `nice`.
            os.nice(_BACKGROUND_NICENESS)
        shell.memory.index_history(wait=False)
        return
    shell.log_progress()
    records = len(shell.memory.list())
    summary = f"Indexed {count(records, 'record')}"
    coverage = shell.memory.index_history(rebuild=rebuild) if history else None
    if coverage:
        summary += f" and {count(coverage.indexed, 'commit')} ({coverage.bytes / 1e6:,.1f} MB)"
        if gaps := coverage.gaps():
            shell.warn(gaps)
    data = {"records": records, "history": coverage._asdict() if coverage else None}
    shell.emit(Report("index", data, f"{summary}."))
