"""The checks of `doctor` that try each guard's examples, and count how often it fired."""

from collections.abc import Iterator
from typing import Any

from hardwon import Memory
from hardwon.plugin import count
from hardwon_plugins.hosts.checkup import Finding


def check_guards(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each guard that is off or misjudges an example, or else one `ok`."""
    guarded = [record for record in memory.list(active=True) if record.guards]
    problems, examples = [], 0
    for record in guarded:
        if not record.guards_approved:
            remedy = f"read them, then run `hardwon approve {record.id}`"
            problems.append(f"{record.location}: its guards are off until approved; {remedy}")
        proof = memory.prove(record.id, examples_only=True)
        examples += proof.examples
        # A guard that cannot run names its file, and is reported with the store's warnings.
        problems += [
            f"{record.location}: {each}"
            for each in proof.problems
            if not each.startswith(f"{record.location}: ")
        ]
    yield from (Finding.of("guards", "warning", each) for each in problems)
    if guarded and not problems:
        tried = f"{count(examples, 'example')} judged as labelled"
        yield Finding("guards", "ok", f"on {count(len(guarded), 'lesson')}, {tried}")


def describe_count(each: dict[str, Any]) -> str:
    """Return one entry of `Memory.guard_counts()` as a line."""
    fired = count(each["fired"], "finding")
    return f"{each['record_id']} ({each['kind']}): {fired}, {each['waived']:,} waived"
