"""Finding a review's lines in a file whose review did not read as one.

A record with no review counts as approved, so damage that hides a review must not pass for a
record that never had one.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hardwon import Record
from hardwon.plugin import printable

_INACTIVE = ("proposed", "rejected", "superseded", "expired", "revoked", "quarantined")
_ACTIONS = (
    *("propose", "approve", "reject", "promote", "supersede"),
    *("expire", "revoke", "quarantine", "restore"),
)
_RECORD_KEYS = {*Record.__dataclass_fields__} - {"body", "extra"}
_OTHER_WORDS = ("reviewer", "reviewers", "preview")
_FIELD = r"""(\s*+(?:- )?)[\s{"']*+([\w-]{1,40}+)["']? ?[:=]\s*+(.*)"""
_FLOW_STATUS = r"""\bstatus["']? ?: ?["']?(\w+)"""
_DIGEST = r"sha256:[0-9a-f]{32}"
_RULE = r"\s*(?:[-–—]{2,}|[–—]|\+{3}|\.{3})[^\w|]*"
_CODE_INDENT = 4
_MAX_FRONT_MATTER = 60  # Lines to look at, on each side of a status.


class _Line(NamedTuple):
    """A line that is not blank. `key` is empty unless it has the form `key: value`."""

    number: int
    text: str
    indent: int
    key: str
    value: str
    in_body: bool


def stray_review_line(record: Record, text: str, body: str) -> int | None:
    """Return the number of a line that shows a review which the active `record` does not have."""
    if record.status != "approved" or record.edited:
        return None
    lines = _lines(text, body)
    # What was approved is the record's own text, whatever it quotes.
    vouched = record.review and record.review.digest
    lines = [line for line in lines if not line.in_body] if vouched else _without_examples(lines)
    strays = [*_statuses(record, lines), *_digests(record, lines), *_steps(record, lines)]
    return min((line.number for line in strays), default=None)


def _lines(text: str, body: str) -> list[_Line]:
    body_start = text.count("\n", 0, len(text) - len(body)) + 1 if body else len(text)
    lines = []
    for number, raw in enumerate(text.split("\n"), 1):
        if line := printable(raw).rstrip():
            field = re.match(_FIELD, line)
            key, value = (field[2], field[3].split(" #")[0].strip("\"', ")) if field else ("", "")
            indent = len(field[1]) if field else len(line) - len(line.lstrip())
            lines.append(_Line(number, line, indent, key, value, number >= body_start))
    return lines


def _without_examples(lines: list[_Line]) -> list[_Line]:
    """Drop the code blocks of the body, in which a note may quote a record."""
    marks = [n for n, x in enumerate(lines) if x.in_body and re.match(r"\s*(```|~~~)", x.text)]
    quoted: set[int] = set()
    if len(marks) % 2 == 0 and 0 not in marks:
        quoted.update(n for a, b in zip(marks[::2], marks[1::2], strict=True) for n in range(a, b))
    in_block = False
    for n, line in enumerate(lines):
        opens = line.in_body and (line.key == "review" or line.text.strip() == "---")
        in_block = n > 0 and line.indent >= _CODE_INDENT and (in_block or opens)
        if in_block:
            quoted.add(n)
    return [line for n, line in enumerate(lines) if n not in quoted]


@lru_cache(maxsize=1024)
def _resembles(word: str, *known: str) -> bool:
    import difflib

    word = word.lower()
    return word not in _OTHER_WORDS and bool(difflib.get_close_matches(word, known, cutoff=0.8))


def _statuses(record: Record, lines: list[_Line]) -> Iterator[_Line]:
    """Yield the lines that give an inactive status, unless they are about something else."""
    if not any(map(_is_inactive_status, lines)):
        return
    has_review = any(x.key and not x.value and _resembles(x.key, "review") for x in lines)
    parents: list[_Line] = []
    for n, line in enumerate(lines):
        while parents and parents[-1].indent >= line.indent:
            parents.pop()
        if _is_inactive_status(line):
            if not parents:
                # hardwon never writes a status at the margin, so in its own files that is text.
                by_hand = not (record.created and record.origin.creator)
                displaced = line.indent > 0 or (by_hand and _is_in_front_matter(lines, n))
                stray = displaced or not line.in_body
            elif record.review:
                stray = len(parents) == 1 and not _owns_a_status(parents[0])
            else:
                own_word = not line.in_body and line.value in ("revoked", "quarantined")
                stray = has_review or own_word or not _owns_a_status(parents[-1])
            if stray:
                yield line
        parents.append(line)


def _is_inactive_status(line: _Line) -> bool:
    flow = re.search(_FLOW_STATUS, line.value)
    value = flow[1] if flow else line.value
    if not (line.key and value.isalpha() and _resembles(line.key, "status", "review")):
        return False
    is_list_item = line.text.lstrip().startswith("- ")
    return not is_list_item and _resembles(value, *_INACTIVE)


def _owns_a_status(parent: _Line) -> bool:
    """Return whether the line opens a block of the user's own, such as `ticket:` or a list item."""
    if parent.in_body and (parent.text.endswith(("{", "[")) or parent.text.lstrip()[:2] == "- "):
        return parent.key != "action"
    opens = parent.text.endswith(":") or parent.value[:1] in ("|", ">")
    return opens and parent.key not in _RECORD_KEYS and not _resembles(parent.key, "review")


def _is_in_front_matter(lines: list[_Line], n: int) -> bool:
    """Return whether line `n` of the body stands in what was meant to be front matter."""
    first = last = n
    while first > max(n - _MAX_FRONT_MATTER, 0) and _is_field(lines[first - 1]):
        first -= 1
    while last + 1 < min(n + _MAX_FRONT_MATTER, len(lines)) and _is_field(lines[last + 1]):
        last += 1
    around = [*lines[max(first - 1, 0) : first], *lines[last + 1 : last + 2]]
    rules = [line for line in around if re.fullmatch(_RULE, line.text)]
    has_keys = any(x.key in _RECORD_KEYS for x in lines[first : last + 1] if x is not lines[n])
    if not lines[n].key.islower():  # "Status: proposed" is how decision records begin.
        return sum(rule.in_body for rule in rules) + has_keys >= 2
    top = lines[:_MAX_FRONT_MATTER]
    unparsed = top[0].in_body and any(re.fullmatch(_RULE, line.text) for line in top)
    return has_keys or unparsed or bool(rules)


def _is_field(line: _Line) -> bool:
    return bool(line.key or line.indent)


def _digests(record: Record, lines: list[_Line]) -> Iterator[_Line]:
    if not (record.review and record.review.digest):
        for line in lines:
            if re.fullmatch(_DIGEST, line.value) and _resembles(line.key, "digest"):
                yield line


def _steps(record: Record, lines: list[_Line]) -> Iterator[_Line]:
    has_trail = record.review and record.review.trail
    if not has_trail and any(line.key in ("trail", "actor") for line in lines):
        yield from (line for line in lines if line.key == "action" and line.value in _ACTIONS)
