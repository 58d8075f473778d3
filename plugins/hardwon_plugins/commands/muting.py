"""The `mute` and `unmute` commands."""

import click

from hardwon.cli import Shell, command
from hardwon.plugin import Report


@command("mute", examples="hardwon mute org/use-cents")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def mute(shell: Shell, ids: tuple[str, ...]) -> None:
    """Keep a lesson out of your own recalls and sessions.

    Nothing changes for your team, and the lesson's guards still apply.
    """
    records = [shell.memory.mute(id) for id in ids]
    muted = [record.id for record in records]
    guarded = ", ".join(record.id for record in records if record.guards)
    hint = f"The guards of {guarded} still apply." if guarded else ""
    shell.emit(Report("mute", {"muted": muted}, f"Muted for you: {', '.join(muted)}.", hint=hint))


@command("unmute", examples="hardwon unmute org/use-cents")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def unmute(shell: Shell, ids: tuple[str, ...]) -> None:
    """Let a muted lesson be recalled again."""
    unmuted = [shell.memory.unmute(id) for id in ids]
    shell.emit(Report("unmute", {"unmuted": unmuted}, f"No longer muted: {', '.join(unmuted)}."))
