"""The `setup` command."""

import click

from hardwon import UsageError
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count
from hardwon_plugins.hosts.known import HOSTS, host_named
from hardwon_plugins.sharing.providers.commands import PROVIDERS, setup_provider

_AGENTS = (*HOSTS, "agents-md")
_NAME = click.Choice([*_AGENTS, *PROVIDERS], case_sensitive=False)


@command(
    "setup",
    examples="""
    hardwon setup claude
    hardwon setup codex --local --apply
    hardwon setup gemini --remove --apply
    hardwon setup mem0
    """,
)
@click.argument("name", metavar="HOST|PROVIDER", type=_NAME)
@click.option("--apply", is_flag=True, help="Make the changes. Without it, they are only shown.")
@click.option("--local", is_flag=True, help="For you alone: keep a host's entries out of git.")
@click.option("--remove", is_flag=True, help="Remove hardwon from a host's settings.")
def setup(shell: Shell, name: str, apply: bool, local: bool, remove: bool) -> None:
    """Connect an agent or a memory provider.

    HOST is claude, codex, gemini, copilot, cursor, or agents-md for a note in AGENTS.md.
    PROVIDER is mem0, supermemory, local or all.
    """
    if name in _AGENTS:
        _setup_host(shell, name, apply, local, remove)
    elif local or remove:
        raise UsageError(f"--local and --remove are for hosts, and {name} names a provider")
    else:
        setup_provider(shell, name, apply)


def _setup_host(shell: Shell, host: str, apply: bool, local: bool, remove: bool) -> None:
    from hardwon_plugins.hosts.setup_plan import ignored_files, plan

    changes = plan(shell.memory, host, local=local, remove=remove, warn=shell.warn)
    files, is_shared = count(len(changes), "file"), not (local or remove)
    if not changes:
        summary, hint = f"{host} is {'not set up' if remove else 'set up already'}.", ""
    elif apply:
        summary = f"Changed {files}."
        hint = host_named(host).next_step if host in HOSTS and not remove else ""
        for change in changes:
            change.document.write(change.text)
    else:
        summary, hint = f"This would change {files}.", "Nothing was written; add --apply to do so."
    for problem in ignored_files(shell.memory.workspace, host) if apply and is_shared else ():
        shell.warn(problem)
    listed = [{"path": c.document.name, "action": c.action, "diff": c.diff} for c in changes]
    items = [Item(c.document.name, c.action, () if apply else c.diff) for c in changes]
    data = {"host": host, "changes": listed, "applied": apply}
    shell.emit(Report("setup", data, summary, items, hint))
