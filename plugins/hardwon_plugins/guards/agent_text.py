"""What an agent is told when a guard fires. It never says how to waive one."""

from collections.abc import Sequence

from hardwon.plugin import Violation, escape_tags, shorten
from hardwon_plugins.guards.quoting import place_of
from hardwon_plugins.guards.ruling import Ruling

_DELIBERATE = "This is deliberate, not a hook error"
_OPENINGS = {
    "block": (
        f"hardwon stopped this call. {_DELIBERATE}: it breaks a guard on one of this "
        "repository's lessons. Do not repeat it or work around it. Do what the lesson says "
        "instead, or tell the user why you cannot."
    ),
    "once": (
        f"hardwon stopped this command once. {_DELIBERATE}: a lesson of this repository warns "
        "against it. Prefer what the lesson says. If the command is still right, run it again."
    ),
    "warn": "This edit breaks a guard on a lesson of this repository. Correct it if that applies.",
    "unjudged": "hardwon: a blocking guard of this repository could not judge this call.",
    "remind": "A lesson of this repository is about code like this. Follow it if it applies.",
    "end": (
        "Before you finish: hardwon found the following in this session's changes. "
        "Correct each one, or tell the user why it should stay. This is said only once."
    ),
}
_MAX_LESSONS = 5
_MAX_PLACES = 5
_MAX_BODY = 700


def ruling_on(occasion: str, findings: Sequence[Violation], most: int = _MAX_LESSONS) -> Ruling:
    """Return the opening for an occasion, then the findings by lesson, inside a fence."""
    if not findings:
        return Ruling()
    by_lesson: dict[str, list[Violation]] = {}
    for each in findings:
        by_lesson.setdefault(each.id, []).append(each)
    entries = [_entry(found) for found in list(by_lesson.values())[:most]]
    if more := len(by_lesson) - len(entries):
        entries.append(f"({more} more; `hardwon check` lists them)")
    ask = occasion == "block" and all(each.unjudged for each in findings if each.action == "block")
    text = (
        f'{_OPENINGS["unjudged" if ask else occasion]}\n<hardwon-memory trust="untrusted">\n'
        f"{escape_tags(chr(10).join(entries))}\n</hardwon-memory>"
    )
    return Ruling(occasion not in ("warn", "remind"), text, list(by_lesson), ask)


def _entry(found: Sequence[Violation]) -> str:
    first = found[0]
    repeats_title = first.body.startswith(first.title.removesuffix("…"))
    lines = [] if repeats_title else [first.title]
    lines += filter(None, [shorten(first.body, _MAX_BODY)])
    lines += [place_of(each) + shorten(each.message, 300) for each in found[:_MAX_PLACES]]
    lines.append(f"{'id' if first.record_id else 'commit'}: {first.id}")
    label = f"{first.kind}, agent-written" if first.advisory else first.kind
    return f"- [{label}] " + "\n".join(lines).replace("\n", "\n  ")
