"""What `check` found, as the Markdown and SARIF formats and the pull request's report need it."""

from collections.abc import Iterable
from typing import Any

from hardwon import Recall
from hardwon.plugin import Checked, Violation, shorten

UNDONE_FIX = "undone-fix"

_MAX_REASON = 600
_MAX_REMINDERS = 3  # Lessons, and places for each.


class Findings(dict[str, Any]):
    """The `data` of a report on a change: its JSON, and the objects that it was made from.

    Attributes:
        branch: Whether a branch was checked, where a commit's trailer can waive a finding.
        lessons: The lessons to show after the findings, if any were asked for.
        files_url: The address that a file's path is added to for a link, or "" for no links.
        reminders: The reminders to show, by lesson.
        more_reminders: How many other lessons had one.
    """

    def __init__(
        self, checked: Checked, branch: bool, lessons: Recall | None = None, files_url: str = ""
    ) -> None:
        super().__init__(checked.to_json())
        if lessons is not None:
            self["hits"] = [hit.to_json() for hit in lessons.hits]
        self.checked, self.branch, self.files_url = checked, branch, files_url
        self.lessons = lessons or Recall()
        reminded = grouped(checked.reminders)
        self.reminders = reminded[:_MAX_REMINDERS]
        self.more_reminders = len(reminded) - len(self.reminders)
        self.reminded_places = [each for group in self.reminders for each in group[:_MAX_REMINDERS]]


def grouped(findings: Iterable[Violation]) -> list[list[Violation]]:
    """Return the findings of each guard or commit together, in their order."""
    groups: dict[tuple[str, str, str, bool], list[Violation]] = {}
    for each in findings:
        groups.setdefault((each.id, each.kind, each.action, each.unjudged), []).append(each)
    return list(groups.values())


def reason(found: Violation) -> str:
    """Return the text of the lesson or commit, without a first line that repeats the title."""
    first, _, rest = found.body.strip().partition("\n")
    return rest.strip() if first.strip().rstrip(".") == found.title.rstrip(".") else found.body


def level(found: Violation) -> str:
    """Return a finding's level, in SARIF's words."""
    is_note = found.advisory or found.action == "remind"
    return "note" if is_note else "error" if found.action == "block" else "warning"


def heading(found: Violation) -> str:
    """Return a finding's title, which must not read as a verdict if there is none."""
    return f"could not judge “{found.title}”" if found.unjudged else found.title


def how_to_waive(found: Violation, branch: bool) -> str:
    if not found.waivable:
        return f"{found.id} cannot be waived"
    comment = f"the comment `hardwon: allow {found.id} REASON`"
    if not found.path:
        return f"end the line with {comment}"
    other = f"set `HARDWON_ALLOW={found.id}`"
    other = f"add the commit trailer `Hardwon-Allow: {found.id} REASON`" if branch else other
    return f"put {comment} on or above the line, or {other}" if found.line else other


def explanation(found: Violation, branch: bool) -> str:
    """Return a finding as plain text, for a note beside its line."""
    source = found.source and f"From: {found.source}"
    waive = f"{'To waive it: ' * found.waivable}{how_to_waive(found, branch)}."
    parts = [heading(found), found.message, shorten(reason(found), _MAX_REASON), source]
    return "\n".join(filter(None, parts if found.action == "remind" else [*parts, waive]))
