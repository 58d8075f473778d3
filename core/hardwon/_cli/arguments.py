"""Telling a command's free text from its options, which click cannot do alone."""

from __future__ import annotations

import re

import click

# What a further value of an option looks like, where it could also be the text.
_SHAPES = {"--file": r"\S*(?:[/*\\]|\.\w)\S*", "--anchor": r"\S*[/.:]\w\S*", "--route": r"/\S*"}


def sort_arguments(arguments: list[str], options: list[click.Option]) -> list[str]:
    """The options, then `--` and the text, which may start with a dash.

    A repeatable option takes several values, as in `TEXT --tag a b`. Before any text it takes
    only those that are shaped like its own, so `--file a.py b.py retry` ends in a task.
    """
    valued = {flag: option for option in options if not option.is_flag for flag in option.opts}
    sorted_: list[str] = []
    text: list[str] = []
    repeating = ""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if re.match(r"-h$|--[a-z][\w-]*(=|$)", argument):
            flag = argument.partition("=")[0]
            repeating = flag if flag in valued and valued[flag].multiple else ""
            sorted_.append(argument)
        elif before in valued:
            sorted_.append(argument)
        elif repeating and (text or re.fullmatch(_SHAPES.get(repeating, "(?!)"), argument)):
            sorted_ += [repeating, argument]
        else:
            text.append(argument)
            repeating = ""
    return [*sorted_, "--", *text] if text else sorted_
