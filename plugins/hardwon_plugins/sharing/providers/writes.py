"""Sending a sync's changes to a provider, and deciding when its failures should stop the run."""

from functools import partial
from typing import Literal, NamedTuple

from hardwon import HardwonError, ProviderError, Record
from hardwon.kernel import DeadlineError
from hardwon.plugin import Warn, Writing
from hardwon_plugins.sharing.providers.pacing import Pacer

_FAILURES_IN_A_ROW = 3
# A text of this many characters fits even a small embedder.
_SHORT_TEXT = 1000


class Write(NamedTuple):
    """One write to the provider."""

    action: Literal["add", "update", "remove"]
    record: Record


class RefusedError(ProviderError):
    """A service failed on a request in a way that the request's content may explain."""

    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(f"{what}; {remedy}")
        self.what = what


def text_size(record: Record) -> int:
    return len(record.title) + len(record.body)


def apply_changes(
    pacer: Pacer, changes: list[Write], longest_held: int, warn: Warn
) -> tuple[list[Write], list[Write]]:
    """Apply the changes, and return those made and the rest. One failure does not stop others.

    Short texts go first, so that those too long for the service hold nothing up.
    """
    sizes = [0 if each.action == "remove" else text_size(each.record) for each in changes]
    made, in_a_row, fits = set[int](), 0, max(longest_held, _SHORT_TEXT)
    for done, at in enumerate(sorted(range(len(changes)), key=sizes.__getitem__), 1):
        id, size = changes[at].record.id, sizes[at]
        try:
            refusal = pacer.call(partial(_write, changes[at], size > fits))
        except HardwonError as error:
            warn(f"{id}: {error}")
            in_a_row += 1
            if isinstance(error, DeadlineError) or pacer.gave_up or in_a_row == _FAILURES_IN_A_ROW:
                break
        else:
            if refusal:
                warn(
                    f"{id}: {pacer.handle.label(refusal)}; its {size:,} characters may be too "
                    "long for the service or its embedder, so shorten or split the lesson"
                )
            else:
                made.add(at)
                # Once a write has worked, a 429 is a rate limit and not a spent quota.
                in_a_row, fits, pacer.guess_waits = 0, max(fits, size), True
        pacer.progress("Publishing", done, len(changes))
    return (
        [change for at, change in enumerate(changes) if at in made],
        [change for at, change in enumerate(changes) if at not in made],
    )


def _write(change: Write, long: bool, provider: Writing) -> str:
    """Make one change. If the service refuses a `long` text, return its answer and do not raise."""
    try:
        (provider.delete if change.action == "remove" else provider.save)(change.record)
    except RefusedError as error:
        if not long:
            raise
        return error.what
    return ""
