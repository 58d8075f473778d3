"""The `context`, `pin` and `team` commands."""

from typing import TYPE_CHECKING, Any

import click

from hardwon import Record
from hardwon.cli import Group, Shell, command, common_options, text_argument
from hardwon.plugin import Item, Report

if TYPE_CHECKING:
    from hardwon_plugins.sessions.pin_list import Pin

_PIN_TIER = click.Choice(["private", "project"], case_sensitive=False)


@command("context", examples="hardwon context\nhardwon context --budget 8000 --format json")
@click.option("--budget", type=click.IntRange(1), metavar="BYTES", help="Size limit (40,000).")
@click.option(
    "--instructions/--no-instructions", default=True, help="Include files such as AGENTS.md."
)
def context(shell: Shell, **options: Any) -> None:
    """Print what an agent's session starts with.

    That is the instruction files, the pinned files, the agent's own notes and the standing
    lessons. The same files always give the same output.
    """
    session = shell.memory.session(**options)
    prefix, sources = session.prefix, session.sources
    if shell.format in ("text", "prompt"):
        click.echo(prefix, nl=False)
        if not prefix:
            click.echo("No instruction files, pins or standing lessons fit here.", err=True)
        return
    data = {"prefix": prefix, "sources": [source._asdict() for source in sources]}
    items = [Item(source.path, source.scope) for source in sources]
    shell.emit(Report("context", data, items=[*items, Item("Prefix", lines=prefix.splitlines())]))


@click.group("pin", cls=Group, epilog="hardwon pin add docs/glossary.md\nhardwon pin list")
@common_options
def pin() -> None:
    """Keep files in every session's context."""


@pin.add_command
@command("add", examples="hardwon pin add docs/glossary.md --tier project")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("--tier", type=_PIN_TIER, default="private", help="Who sees it. Default: private.")
def add_pins(shell: Shell, paths: tuple[str, ...], tier: str) -> None:
    """Pin text files of this repository. Secret files are refused."""
    _emit_pins(shell, shell.memory.pins.add(*paths, tier=tier), "Pinned:")


@pin.add_command
@command("remove", examples="hardwon pin remove docs/glossary.md")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
def remove_pins(shell: Shell, paths: tuple[str, ...]) -> None:
    """Unpin files. The files themselves stay."""
    _emit_pins(shell, shell.memory.pins.remove(*paths), "Unpinned:")


@pin.add_command
@command("list", examples="hardwon pin list")
def list_pins(shell: Shell) -> None:
    """List the pins, and why any of them is not read."""
    pins = shell.memory.pins.list()
    _emit_pins(shell, pins, "" if pins else "No pins yet. Add one with `hardwon pin add PATH`.")


def _emit_pins(shell: Shell, pins: list["Pin"], summary: str) -> None:
    items = [Item(p.path, p.tier, [f"not read: {p.problem}"] if p.problem else []) for p in pins]
    shell.emit(Report("pin", {"pins": [each._asdict() for each in pins]}, summary, items))


@click.group("team", cls=Group, epilog='hardwon team add "No releases on Fridays."')
@common_options
def team() -> None:
    """Add to the team's log, or read it."""


@team.add_command
@command("add", examples='hardwon team add "No releases on Fridays."')
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--author", metavar="NAME", help="Git's user by default.")
def add_note(shell: Shell, words: tuple[str, ...], author: str | None) -> None:
    """Add a note to the log. With - as the TEXT, it is read from stdin."""
    note = shell.memory.notes.add(text_argument(words), author=author)
    shell.emit(Report("team", {"note": _note_json(note)}, f"Noted in {note.location}"))


@team.add_command
@command("list", examples="hardwon team list\nhardwon team list release --limit 5")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Only the latest N.")
def list_notes(shell: Shell, words: tuple[str, ...], limit: int | None) -> None:
    """Read the log, oldest first: all of it, or the notes that contain every WORD."""
    notes = shell.memory.notes.list(" ".join(words), limit=limit)
    empty = "No notes match." if words else 'No notes yet. Add one with `hardwon team add "..."`.'
    items = [
        Item((n.created or "")[:16].replace("T", " "), n.origin.creator or "", [n.body or n.title])
        for n in notes
    ]
    shell.emit(
        Report("team", {"notes": list(map(_note_json, notes))}, "" if notes else empty, items)
    )


def _note_json(note: Record) -> dict[str, Any]:
    text = note.body or note.title
    return {"id": note.id, "time": note.created, "author": note.origin.creator, "text": text}
