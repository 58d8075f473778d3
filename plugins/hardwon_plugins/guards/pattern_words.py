"""The words that a text must hold for a regular expression to match in it."""

import re

# Flags, verbs, POSIX classes, fuzzy matching, and escapes that are longer than one character.
_NOT_UNDERSTOOD = r"\(\?[^:=!<]|\(\*|\[:|\\[^\WbBdDsSwWntAZ]|(?<!\\)\{(?!\d[\d,]*\})|\\\\\{"
_ESCAPE_OR_CLASS = r"(?s)\\.|\[\^?+\]?+(?:\\.|[^\]\\])*\]"


def needed_words(pattern: str) -> list[list[str]]:
    """Return some words of each alternative. In doubt there are none, which any text holds."""
    if re.search(_NOT_UNDERSTOOD, pattern):
        return [[]]
    plain, groups = re.sub(_ESCAPE_OR_CLASS, " ", pattern), 1
    while groups:
        plain, groups = re.subn(r"\([^()]*\)", " ", plain)
    plain = re.sub(r"(?s).(?:[?*]|\{[\d,]*\})+", " ", plain)
    return [re.findall(r"\w+", each, re.ASCII) for each in plain.split("|")]
