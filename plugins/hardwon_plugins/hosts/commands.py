"""The `hook` and `mcp` commands."""

import click

from hardwon.cli import Shell, command
from hardwon_plugins.hosts.known import HOSTS


@command("hook", examples="hardwon hook claude < event.json")
@click.argument("host", type=click.Choice(HOSTS))
@click.option("--bundle", is_flag=True, hidden=True)
def hook(shell: Shell, host: str, bundle: bool) -> None:
    """Answer an agent's hook event: send the lessons that fit, and apply the guards.

    It reads one event on stdin, prints the host's JSON or nothing, and always exits 0.
    `hardwon setup` installs it, and `hardwon doctor` shows its log.
    """
    from hardwon_plugins.hosts.hook import HookRun

    cwd = str(shell.memory.workspace.cwd)
    HookRun().respond([host, "--cwd", cwd, "--bundle" if bundle else ""])


@command("mcp", examples="hardwon mcp\nhardwon mcp --cwd ~/src/shop")
@click.option("--bundle", type=click.Choice(HOSTS), hidden=True)
def mcp(shell: Shell, bundle: str | None) -> None:
    """Serve the memory to an MCP client, over stdio.

    An agent can recall, keep private notes and make proposals. It cannot approve them.
    """
    from hardwon_plugins.hosts.server import serve

    serve(shell.memory, shell.flush, bundle)
