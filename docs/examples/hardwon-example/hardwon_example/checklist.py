"""A recall as a plain-text checklist."""

from hardwon import Recall, UsageError
from hardwon.plugin import one_line, printable


class ChecklistRenderer:
    name = "checklist"

    def render(self, result):
        if not isinstance(result, Recall):
            raise UsageError("only `recall` has a checklist format")
        records = [hit.record for hit in (*result.hits, *result.external)]
        return "".join(f"[ ] {one_line(printable(r.title))} ({r.provider})\n" for r in records)
