"""Counting how often each guard fired and was waived in this worktree."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon.plugin import Violation

_FILE = "guards.log"
_MAX_BYTES = 256 * 1024


class GuardCount(NamedTuple):
    """How many findings the guards of one kind on one lesson gave, and how many were waived."""

    record_id: str
    kind: str
    fired: int
    waived: int


def note(cache: Path, violations: Iterable[Violation]) -> None:
    """Add a run's findings to the log. A log that cannot be written is no reason to fail."""
    found = [each for each in violations if each.record_id]
    counts = Counter((each.record_id, each.kind, bool(each.waiver)) for each in found)
    if not counts:
        return
    with contextlib.suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / _FILE).open("ab", buffering=0) as file:  # One write, so lines never mix.
            file.write("".join(f"{json.dumps([*key, n])}\n" for key, n in counts.items()).encode())
            full = file.tell() > _MAX_BYTES
        if full:
            (cache / _FILE).replace(cache / f"{_FILE}.1")


def read_counts(cache: Path) -> list[GuardCount]:
    """Return the counts that are still in the log, the noisiest guard first."""
    fired, waived = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for name in (f"{_FILE}.1", _FILE):
        with contextlib.suppress(OSError):
            for line in (cache / name).read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):
                    id, kind, was_waived, number = json.loads(line)
                    fired[id, kind] += number
                    waived[id, kind] += number * was_waived
    return [GuardCount(*key, number, waived[key]) for key, number in fired.most_common()]


def rarest_first(reminders: Sequence[Violation], cache: Path) -> list[Violation]:
    """Return the reminders, with those whose cues have spoken least often first."""
    if len(here := Counter(each.id for each in reminders)) <= 1:
        return list(reminders)
    spoken = Counter({c.record_id: c.fired for c in read_counts(cache) if c.kind == "cue"})
    return sorted(reminders, key=lambda each: (spoken[each.id], here[each.id], each.id))
