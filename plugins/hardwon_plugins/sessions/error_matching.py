"""Matching failure cards against the output of a failed command."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from hardwon import Record
from hardwon.kernel import Index, terms, words
from hardwon.plugin import printable

_OUTPUT_END_LENGTH = 20_000
_MAX_CARD_LINES = 20
_GENERIC = frozenset(
    """assert assertion assertionerror call code command error errors exception exit exited fail
    failed fails failure fatal file last line most process py recent src status test tests
    traceback""".split()  # noqa: SIM905
)


def matching_cards(index: Index, output: str) -> list[Record]:
    """Return the failure cards whose error appears in `output`, the best match first."""
    cards = index.records(status="approved", type="failure")
    if len(output) >= 2 * _OUTPUT_END_LENGTH:
        output = f"{output[:_OUTPUT_END_LENGTH]}\n{output[-_OUTPUT_END_LENGTH:]}"
    lines: dict[str, set[int]] = {}
    for number, line in enumerate(printable(output).splitlines() if cards else ()):
        for word in words(line):
            lines.setdefault(word, set()).add(number)
    scored = [(_match_score(card, lines, output), card) for card in cards]
    return [card for score, card in sorted(scored, key=lambda pair: -pair[0]) if score]


def _match_score(card: Record, lines: Mapping[str, set[int]], output: str) -> int:
    """Count the words that a card's line shares with an output line. Return 0 for a weak match."""
    names_file = any(PurePosixPath(file).name in output for file in card.files if "." in file)
    best = 0
    for line in [card.title, *card.body.split("\n", _MAX_CARD_LINES)[:_MAX_CARD_LINES]]:
        wanted = [word for word in terms(line) if word.isalpha() and word not in _GENERIC]
        shared = max(Counter(n for word in wanted for n in lines.get(word, ())).values(), default=0)
        if shared >= max(0.7 * len(wanted), 1 if names_file else 2):
            best = max(best, shared + names_file)
    return best
