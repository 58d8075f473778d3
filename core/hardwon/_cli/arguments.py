"""Separating a command's free text from its options, which click cannot do alone."""

import re

import click

# Patterns that recognize an option's extra values, which could otherwise be the text.
_VALUE_PATTERNS = {
    "--file": r"\S*(?:[/*\\]|\.\w)\S*",
    "--anchor": r"\S*[/.:]\w\S*",
    "--route": r"/\S*",
}


def sort_arguments(arguments: list[str], options: list[click.Option]) -> list[str]:
    """Reorder the arguments as options, then `--`, then the text, which may start with a dash.

    A repeatable option takes several values, as in `TEXT --tag a b`. Before any text it takes
    only those that are shaped like its own, so `--file a.py b.py retry` ends in a task.
    """
    valued = {flag: option for option in options if not option.is_flag for flag in option.opts}
    ordered: list[str] = []
    text: list[str] = []
    repeating = ""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if re.match(r"-h$|--[a-z][\w-]*(=|$)", argument):
            flag = argument.partition("=")[0]
            repeating = flag if flag in valued and valued[flag].multiple else ""
            ordered.append(argument)
        elif before in valued:
            ordered.append(argument)
        elif repeating and (text or re.fullmatch(_VALUE_PATTERNS.get(repeating, "(?!)"), argument)):
            ordered += [repeating, argument]
        else:
            text.append(argument)
            repeating = ""
    return [*ordered, "--", *text] if text else ordered
