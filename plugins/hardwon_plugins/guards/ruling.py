"""What the guards decide about one event in an agent."""

from collections.abc import Sequence
from typing import NamedTuple


class Ruling(NamedTuple):
    """Whether to deny a tool call, and what to tell the model.

    Attributes:
        ids: The lessons that `text` is about.
        ask: With `deny`: the call is a person's to allow, so ask them if the host can.
        notice: What to tell the person.
    """

    deny: bool = False
    text: str = ""
    ids: Sequence[str] = ()
    ask: bool = False
    notice: str = ""


def combined(rulings: Sequence[Ruling]) -> Ruling:
    """Return one ruling for all. A person is asked only if nothing denies the call outright."""
    if not any(map(any, rulings)):
        return Ruling()
    denials = [each for each in rulings if each.deny]
    return Ruling(
        bool(denials),
        "\n\n".join(dict.fromkeys(each.text for each in rulings if each.text)),
        list(dict.fromkeys(id for each in rulings for id in each.ids)),
        bool(denials) and all(each.ask for each in denials),
        "\n".join(dict.fromkeys(each.notice for each in rulings if each.notice)),
    )
