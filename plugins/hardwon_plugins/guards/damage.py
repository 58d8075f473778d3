"""Recognising a lesson whose file reads well, but has lost a guard to a slip."""

import json
import re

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

MENTIONS_A_GUARD = (
    rb"""(?i)(?:guards?|guards_digest|forbid|protect|together|cue)["']? ?:|n: ?.?block"""
)
# A file that lacks all of this has no guard, takes no other's place, and has not been cut short.
MAY_MATTER = MENTIONS_A_GUARD + rb"|g[uard]{3,5}s|supersede|\bid\W{0,2}:|\0|\A(?s:(?!.{3,}\n---))"


def lost_guard(record: Record) -> str:
    """Return how an active or proposed lesson has lost a guard, with the remedy, or else ""."""
    for key, value in record.extra.items():
        if _holds_a_guard(key, value):
            return f'"{key}" holds a guard, which counts only in a list under `guards:`; move it'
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
    text = f"{record.title}\n{record.body}".lower()
    if re.search(_ANY_KEY, text) and re.search(_LIST_OF_GUARDS, _without_examples(record)):
        return (
            "a guard stands outside the front matter; start the file with --- and no fence, "
            "or put the guard in a code block below the text if it is only an example"
        )
    return ""


def _holds_a_guard(key: str, value: object) -> bool:
    if isinstance(value, list | dict):
        text = json.dumps(value, default=str)
        own_keys = rf'(?i)"(?:{_CLEAR_KINDS})": |"action": "block"'
        return bool(re.search(own_keys, text) or re.search(_LIST_OF_GUARDS, f"{key}:{text}"))
    return key.lower() in ("forbid", "protect") or bool(re.search(_LIST_OF_GUARDS, str(value)))


def _without_examples(record: Record) -> str:
    """Return a lesson's text without the code that follows its first line of prose."""
    body = record.body[:_MAX_SEARCHED]
    start = prose.start() if (prose := re.search(_FIRST_PROSE, body)) else len(body)
    title = re.sub(_CODE_BLOCK, "", record.title)
    return "\n".join([title, body[:start], re.sub(_CODE_BLOCK, "", body[start:])])
