"""The words that a text must hold for a regular expression to match in it."""

import re

# Flags, verbs, POSIX classes, fuzzy matching, and escapes that are longer than one character.
_NOT_UNDERSTOOD = r"\(\?[^:=!<]|\(\*|\[:|\\[^\WbBdDsSwWntAZ]|(?<!\\)\{(?!\d[\d,]*\})|\\\\\{"
_ESCAPE_OR_CLASS = r"(?s)\\.|\[\^?+\]?+(?:\\.|[^\]\\])*\]"
# An escaped sign is part of a word. Meanwhile a character that is no syntax stands for it.
_STAND_INS = {f"\\{sign}": chr(ord(sign) + 128) for sign in ".()[]"}
_SIGNS = {ord(char): escaped[1] for escaped, char in _STAND_INS.items()}


def needed_words(pattern: str) -> list[list[str]]:
    """Return some words of each alternative. In doubt there are none, which any text holds."""
    if re.search(_NOT_UNDERSTOOD, pattern):
        return [[]]
    pattern = re.sub(r"[\x80-\xff]", " ", pattern)
    plain = re.sub(_ESCAPE_OR_CLASS, lambda found: _STAND_INS.get(found[0], " "), pattern)
    groups = 1
    while groups:
        plain, groups = re.subn(r"\([^()]*\)", " ", plain)
    plain = re.sub(r"(?s).(?:[?*]|\{[\d,]*\})+", " ", plain)
    found = (re.findall(r"[\w\x80-\xff]+", each, re.ASCII) for each in plain.split("|"))
    return [[word.translate(_SIGNS) for word in words] for words in found]
