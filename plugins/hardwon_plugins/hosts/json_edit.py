"""Edit a JSON document, keeping the formatting of everything that does not change."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")


class _Member(NamedTuple):
    """An array item or object pair: the whitespace before it, its key and its offsets."""

    lead: str
    key: str | None
    start: int
    value: int
    end: int


def without_comments(text: str) -> str:
    """Replace comments with spaces, so that line and column numbers stay the same."""
    tokens = r'"(?:\\.|[^"\\])*+"?|(//[^\n]*|/\*.*?(?:\*/|\Z))'
    return re.sub(tokens, lambda m: re.sub(".", " ", m[1]) if m[1] else m[0], text, flags=re.S)


def rewrite(text: str, new: object) -> str:
    """Return `text` edited to hold the value `new`. Additions are indented like the rest."""
    indented = re.search(r"\n([ \t]+)\S", text)
    start = _skip_space(text, 0)
    end = _DECODER.raw_decode(text, start)[1]
    value = _rewrite(text, start, new, "\n", indented[1] if indented else "  ")
    return text[:start] + value + text[end:]


def _rewrite(text: str, start: int, new: object, lead: str, indent: str) -> str:
    old, end = _DECODER.raw_decode(text, start)
    if old == new:
        return text[start:end]
    if not (old and new and isinstance(new, dict | list) and type(old) is type(new)):
        return _dump(new, lead, indent)
    members = _members(text, start, end)
    first, last = members[0], members[-1]
    between = last.lead or " " * (len(members) == 1)
    parts = []
    if isinstance(new, dict):
        final = {member.key: member for member in members}  # Of two equal keys, the last counts.
        for member in (member for member in members if member.key in new):
            value = text[member.value : member.end]
            if final[member.key] is member:
                value = _rewrite(text, member.value, new[member.key], member.lead, indent)
            parts.append((member.lead, text[member.start : member.value] + value))
        for key in (key for key in new if key not in old):
            parts.append((between, f"{_dump(key, '', indent)}: {_dump(new[key], between, indent)}"))
    else:
        unused = list(zip(old, members, strict=True))
        for item in new:
            if kept := next((pair for pair in unused if pair[0] == item), None):
                unused.remove(kept)
                parts.append((kept[1].lead, text[kept[1].start : kept[1].end]))
            else:
                parts.append((between, _dump(item, between, indent)))
    parts[0] = (first.lead, parts[0][1])
    return text[start] + ",".join(map("".join, parts)) + text[last.end : end]


def _members(text: str, start: int, end: int) -> list[_Member]:
    members = []
    position = start
    while position < end - 1:  # At the opening bracket, and then at each comma.
        key, begin = None, _skip_space(text, position + 1)
        value = begin
        if text[start] == "{":
            key, after = _DECODER.raw_decode(text, begin)
            value = _skip_space(text, _skip_space(text, after) + 1)
        stop = _DECODER.raw_decode(text, value)[1]
        members.append(_Member(text[position + 1 : begin], key, begin, value, stop))
        position = _skip_space(text, stop)
    return members


def _dump(value: Any, lead: str, indent: str) -> str:
    """Serialize a value on one line, or indented if the whitespace `lead` has a newline."""
    _, newline, margin = lead.rpartition("\n")
    dumped = json.dumps(value, indent=indent if newline else None, ensure_ascii=False)
    return dumped.replace("\n", f"\n{margin}")


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
