"""Recognising a lesson whose file reads well, but has lost a guard to a slip."""

import json
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon import Record

_KINDS = "forbid|protect|together|command|before|cue|require|match"
# `command` is also a field of a lesson, and the other names are common words.
_CLEAR_KINDS = "forbid|protect|together|cue"
_ANY_KEY = rf"""(?:{_KINDS}|action)["']? ?:"""  # It rules out most texts quickly.
_LIST_OF_GUARDS = (
    rf"""(?i)\bg[uard]{{3,5}}s?["']? ?:[\s\[{{"'-]{{0,40}}(?:{_KINDS}|action)["']? ?:"""
    rf"""|- \{{?(?:{_CLEAR_KINDS}): """
)
_CODE_BLOCK = r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|^ {4}[^\n]*|`[^`\n]+`"
_FIRST_PROSE = r"(?m)^[^\W\d][^:\n]*(?::? *$|: [^\n]*[.:] *$)"
_MAX_SEARCHED = 20_000
_GUARD_WORDS = (b"guard", b"forbid", b"protect", b"together", b"cue:", b": block")


def mentions_a_guard(data: bytes) -> bool:
    """Return whether a file's content, in any common encoding, may hold a guard."""
    text = data.replace(b"\0", b"").lower()
    return any(word in text for word in _GUARD_WORDS)


def may_matter(data: bytes) -> bool:
    """Return whether a file may hold a guard, take another lesson's place, or be cut short."""
    text = data.lower()
    replaces = b"\nid" in text or b"supersede" in text
    return replaces or b"\n---" not in text or mentions_a_guard(data)


def lost_guard(record: "Record") -> str:
    """Return how an active or proposed lesson has lost a guard, with the remedy, or else ""."""
    for key, value in record.extra.items():
        if key == "guards":
            return "its guards cannot run; write each as a key and a value, as in `- forbid: eval`"
        if _holds_a_guard(key, value):
            return f'the key "{key}" holds a guard, which has no effect there; list it in `guards`'
        if record.guards and (key.lower(), str(value).lower()) == ("action", "block"):
            return "`action` stands outside its guard; indent it like the guard's other keys"
    if record.guards:
        return ""
    review = record.review
    # `hardwon guard --remove` leaves the digest too, but it notes an edit.
    if review and review.guards_digest and "edit" not in [s.action for s in review.trail[-1:]]:
        return "the guards that were approved are gone; restore them, or delete `guards_digest`"
    if not record.title.strip("-"):
        return "the front matter is cut off; restore the file"
    if review and review.digest and not record.edited:
        return ""  # What was approved is the lesson's own text, whatever it quotes.
    # Without its key, a list of guards runs on from the value above it.
    values = "\n".join([record.title, record.type, *record.files, *record.areas, *record.tags])
    is_suspect = re.search(_ANY_KEY, f"{values}\n{record.body}".lower())
    if is_suspect and re.search(_LIST_OF_GUARDS, _without_examples(values, record.body)):
        return (
            "a guard stands outside `guards:` in the front matter; start the file with --- and "
            "no fence, or put the guard in a code block below the text if it is only an example"
        )
    return ""


def _holds_a_guard(key: str, value: object) -> bool:
    if isinstance(value, list | dict):
        text = json.dumps(value, default=str)
        own_keys = rf'(?i)"(?:{_CLEAR_KINDS})": |"action": "block"'
        return bool(re.search(own_keys, text) or re.search(_LIST_OF_GUARDS, f"{key}:{text}"))
    return key.lower() in ("forbid", "protect") or bool(re.search(_LIST_OF_GUARDS, str(value)))


def _without_examples(values: str, body: str) -> str:
    """Return a lesson's text without the code that follows its first line of prose."""
    body = body[:_MAX_SEARCHED]
    start = prose.start() if (prose := re.search(_FIRST_PROSE, body)) else len(body)
    above, below = (re.sub(_CODE_BLOCK, "", text) for text in (values, body[start:]))
    return f"{above}\n{body[:start]}{below}"
