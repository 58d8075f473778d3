"""Which failure cards tell of the error in a command's output."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from hardwon._base.text import printable
from hardwon._model.record import Record
from hardwon._recall.terms import terms
from hardwon._store.index import Index
from hardwon._store.words import words

_OUTPUT = 20_000
_LINES = 20
_ANY_FAILURE = frozenset(
    """assert assertion assertionerror call code command error errors exception exit exited fail
    failed fails failure fatal file last line most process py recent src status test tests
    traceback""".split()  # noqa: SIM905
)


def cards_for(index: Index, output: str) -> list[Record]:
    """The failure cards whose error is in a command's output, the best match first."""
    cards = index.records(status="approved", type="failure")
    ends = output if len(output) < 2 * _OUTPUT else f"{output[:_OUTPUT]}\n{output[-_OUTPUT:]}"
    lines: dict[str, set[int]] = {}
    for number, line in enumerate(printable(ends).splitlines() if cards else ()):
        for word in words(line):
            lines.setdefault(word, set()).add(number)
    scored = [(_likeness(card, lines, ends), card) for card in cards]
    return [card for score, card in sorted(scored, key=lambda pair: -pair[0]) if score]


def _likeness(card: Record, lines: Mapping[str, set[int]], output: str) -> int:
    """How many words of one of the card's lines stand in one line of the output, if most do."""
    names_file = any(PurePosixPath(file).name in output for file in card.files if "." in file)
    best = 0
    for line in [card.title, *card.body.split("\n", _LINES)[:_LINES]]:
        wanted = [word for word in terms(line) if word.isalpha() and word not in _ANY_FAILURE]
        shared = max(Counter(n for word in wanted for n in lines.get(word, ())).values(), default=0)
        if shared >= max(0.7 * len(wanted), 1 if names_file else 2):
            best = max(best, shared + names_file)
    return best
