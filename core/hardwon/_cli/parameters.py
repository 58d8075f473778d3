"""Options and arguments that several commands take."""

import sys
from typing import IO

import click

from hardwon._base.errors import UsageError
from hardwon._base.text import decode

TIER = click.Choice(["project", "private", "personal"], case_sensitive=False)
actor_option = click.option("--actor", metavar="NAME", help="Who decides. Git's user by default.")
reason_option = click.option("--reason", default="", help="The reason, for the review history.")


def text_argument(words: tuple[str, ...]) -> str:
    """Return the TEXT argument, or stdin if it is `-`."""
    return decode(sys.stdin.buffer.read(), "stdin") if words == ("-",) else " ".join(words)


def streams(inputs: tuple[str, ...], *, optional: bool = False) -> list[str | IO[bytes]]:
    """Return the inputs, with stdin in place of `-`. With no inputs, use piped stdin."""
    if not (inputs or optional):
        if sys.stdin.isatty():
            raise UsageError("name a file or a folder, or pipe one in")
        inputs = ("-",)
    return [sys.stdin.buffer if each == "-" else each for each in inputs]
