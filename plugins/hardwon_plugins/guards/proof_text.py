"""A proof in words, for `prove`, for `review` and for the model that wrote the guards."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from hardwon import HardwonError, Record
from hardwon.plugin import Item, count, shorten
from hardwon_plugins.guards.model import WHOLE_FILE_KINDS
from hardwon_plugins.guards.quoting import place_and_code
from hardwon_plugins.guards.search import spans_lines
from hardwon_plugins.renderers.wording import describe_guard

if TYPE_CHECKING:
    from hardwon import Memory
    from hardwon_plugins.guards.prove import GuardProof, Proof

_ROWS_FOR_A_MODEL = 15
_ONE_LINE = r"It is tried on one line at a time. To span lines, a pattern must hold `\n`."


def proof_items(proof: "Proof", limit: int | None = 5) -> list[Item]:
    """Return a proof as report items, each with at most `limit` places or commits."""
    items = [Item(problem, "wrong") for problem in proof.problems]
    if proof.examples and not proof.problems:
        items.append(Item(f"{count(proof.examples, 'example')} judged as labelled", "ok"))
    if not proof.judges_changes:
        items.append(Item("A command guard is tried only on its `bad` and `good` examples"))
    for each in proof.guards:
        if len(proof.guards) > 1:
            items.append(Item(shorten(describe_guard({each.kind: each.value}), 100), "guard"))
        items += guard_items(proof, each, limit)
    return items


def guard_items(proof: "Proof", guard: "GuardProof", limit: int | None) -> Iterator[Item]:
    """Yield what one guard did on the fix, on past commits and on today's code."""

    def listed(rows: Sequence[str]) -> list[str]:
        shown = list(rows[:limit])
        more = len(rows) - len(shown)
        return [*shown, f"… and {more:,} more; `prove --all` lists them"] if more else shown

    if fix := (proof.fix or "")[:12]:
        if guard.fires_on_bug is None:
            yield Item(f"Not testable on {fix}: the bug never stood in a commit")
        elif guard.caught:
            caught = listed([place_and_code(each) for each in guard.caught])
            yield Item(f"Catches the code that was fixed in {fix}", "ok", caught)
        elif guard.fires_on_bug:
            yield Item(f"Matches in a file that {fix} changed, which is enough for a cue", "ok")
        else:  # Another of the lesson's guards may be the one for this form of the bug.
            label = "" if proof.fires_on_bug or guard.kind == "cue" else "wrong"
            by_line = guard.kind in ("forbid", "cue") and not spans_lines(guard.value)
            hint = [_ONE_LINE] if by_line else []
            yield Item(f"Misses the code that was fixed in {fix}", label, hint)
        if guard.silent_on_fix is False:
            yield Item("Fires on the fix itself", "wrong")
    rows = [
        f"{c.commit[:12]} {shorten(c.subject, 80)}\n    {place_and_code(c.findings[0])}"
        + (f"\n    and {len(c.findings) - 1:,} more in that commit" if c.findings[1:] else "")
        for c in guard.flagged
    ]
    title = f"Would have spoken on {len(rows):,} of the last {count(proof.commits, 'commit')}"
    yield Item(title + (f" ({len(rows) / proof.commits:.1%})" if rows else ""), lines=listed(rows))
    if guard.kind not in WHOLE_FILE_KINDS:
        title = f"Matches {count(len(guard.present), 'place')} in today's code"
        yield Item(title, lines=listed([place_and_code(each) for each in guard.present]))


def as_lines(items: Iterable[Item], indent: str = "") -> Iterator[str]:
    for title, _, rows in items:
        yield indent + title
        yield from (f"{indent}  {line}" for row in rows for line in row.split("\n"))


def try_for_agent(memory: "Memory", record: Record) -> tuple[list[str], bool | None]:
    """Return the lines to show, and whether the guards hold. That is None if none was tried."""
    if not record.guards:
        return [], None
    try:
        proof = memory.prove(record.id)
    except HardwonError as error:
        return [f"Its guards could not be tried: {error}"], None
    lines = [*proof.warnings[:3], *as_lines(proof_items(proof, _ROWS_FOR_A_MODEL))]
    holds = proof.holds and all(each.fires_on_bug is not False for each in proof.guards)
    again = "the lesson again under the same title"
    if not holds:
        lines.append(f"Send {again}, with that guard repaired or left out.")
    elif proof.flagged or proof.present:
        lines.append(
            "Read the lines that the guards flag. If one in today's code has the mistake, it is a "
            f"twin. If most are correct code, send {again} with a narrower guard, or with `unless`."
        )
    return lines, holds
