"""The lessons whose passage in a rule file has changed. A hook finds them in a cache."""

from typing import Any

from hardwon.kernel import Index, cached
from hardwon.plugin import Workspace
from hardwon_plugins.rule_files.listing import versions_of
from hardwon_plugins.rule_files.names import LEARNED_FROM_RULES

_LEARNED = """SELECT row FROM records JOIN packed USING (row) WHERE status = 'approved'
    AND NOT shadowed AND (instr(record, ?) OR instr(record, '(sha256 '))"""


def outdated_lessons(workspace: Workspace, index: Index) -> dict[str, str]:
    """Map the id of each such lesson to the reason why it is not sent."""
    stamp = index.meta("stamp")

    def compute() -> dict[str, Any]:
        rows = index.db.execute(_LEARNED, (LEARNED_FROM_RULES,))
        records = list(index.load(row for (row,) in rows).values())
        versions = versions_of(workspace, {record.origin.source or "" for record in records})
        reasons = {}
        if records:
            from hardwon_plugins.rule_files.passages import check_sources

            found = check_sources(workspace, records).items()
            reasons = {id: f"in {f.place}, {f.note}" for id, f in found if f.freshness != "fresh"}
        return {"versions": versions, "reasons": reasons}

    def is_current(known: dict[str, Any]) -> bool:
        return bool(stamp) and known["versions"] == versions_of(workspace, known["versions"])

    path = workspace.cache / "outdated.json"
    return dict(cached(path, str(stamp), compute, is_current)["reasons"])
