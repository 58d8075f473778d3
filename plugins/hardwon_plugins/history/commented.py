"""Reading code that a change comments out as code that it removes."""

import itertools
import re

from hardwon.plugin import FileChange, is_source

_OPENER = re.compile(r"(?:^|\s)(?:#+|//+|--|;+|%+|\{?/\*+|<!--|\*)\s*")
_CLOSER = re.compile(r"\s*(?:\*/\}?|-->)?\s*$")
_BLOCKS = {"/*": "*/", "{/*": "*/}", "<!--": "-->", "=begin": "=end", "#if 0": "#endif"}
_BLOCKS |= {"--[[": "]]", '"""': '"""', "'''": "'''"}
_MAX_LINE = 400


def without_commented_out(file: FileChange) -> FileChange:
    """Return the file with blanks in place of the old code that is now in a comment."""
    if not (is_source(file.path) and file.before and file.added):
        return file
    lines, removed = file.after.split("\n"), {text.strip() for _, text in file.removed} - {""}
    for number, text in file.added:
        for mark in _OPENER.finditer(text) if len(text) <= _MAX_LINE else ():
            if _CLOSER.sub("", text[mark.end() :]) in removed and text.strip() not in removed:
                lines[number - 1] = text[: mark.start()]
                break
    for first, last in itertools.pairwise(file.added):
        marks = first.text.strip(), last.text.strip()
        if _BLOCKS.get(marks[0]) == marks[1] and not removed.intersection(marks):
            lines[first.number - 1 : last.number] = [""] * (last.number - first.number + 1)
    texts = file.before, "\n".join(lines)
    return file if texts[1] == file.after else FileChange(file.path, file.old_path, lambda: texts)
