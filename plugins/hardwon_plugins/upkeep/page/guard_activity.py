"""Say how often each guard in force has spoken, and which guards cannot run."""

from collections.abc import Iterable, Iterator

from hardwon import Memory, Record
from hardwon.kernel import LOCAL, SHARED, ignore_warning
from hardwon.plugin import count
from hardwon_plugins.guards.damage import lost_guard
from hardwon_plugins.guards.in_force import GuardsInForce
from hardwon_plugins.guards.kind_registry import BROKEN
from hardwon_plugins.upkeep.page.problems import Problem


def guard_activity(memory: Memory, records: Iterable[Record]) -> Iterator[tuple[str, Problem]]:
    in_force = GuardsInForce(memory.kernel, ignore_warning)
    counts = {(c.record_id, c.kind): (c.fired, c.waived) for c in memory.guard_counts()}
    # A lesson's guards of one kind are counted together.
    for id, kind in sorted({(g.lesson["id"], g.kind) for g in in_force.guards if g.kind != BROKEN}):
        fired, waived = counts.get((id, kind), (0, 0))
        spoke = f"spoke {count(fired, 'time')}, {waived:,} waived" if fired else "has not spoken"
        yield id, Problem("guards", "", f"`{kind}` {spoke}", rank=-fired)
    for record in records:
        if record.status == "approved" and record.provider in (LOCAL, SHARED):
            faults = list(filter(None, [lost_guard(record)]))
            in_force.kinds.parse_all(record, faults.append)
            yield from ((record.id, Problem("broken", "broken guard", each)) for each in faults)
