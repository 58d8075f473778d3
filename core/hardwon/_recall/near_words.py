"""Finding the words in the index that a task's word abbreviates or misspells."""

import itertools

from hardwon._recall.vocabulary import is_common, is_generic
from hardwon._store.index import Index

_MIN_ABBREVIATION = 3
_MIN_OMITTED = 3  # An abbreviation saves at least this many letters.
_MIN_MISSPELLING = 5  # Among shorter words, one letter makes another word too often.
_MAX_LENGTH = 30
_MAX_EXPANSIONS = 4


def can_be_near(word: str) -> bool:
    """Return whether it makes sense to look for words near this one."""
    return _MIN_ABBREVIATION <= len(word) <= _MAX_LENGTH and word.isalpha() and not is_generic(word)


def correction(index: Index, word: str) -> str | None:
    """Return the commonest indexed word that is one typing mistake away, if there is one."""
    if len(word) < _MIN_MISSPELLING or is_common(word):
        return None
    # The first letter is seldom wrong, unless it changed places with the second.
    starts = (word[0], word[1] + word[0])
    alike = (index.spellings(start, len(word) - 1, len(word) + 1) for start in starts)
    return next((each for each in itertools.chain(*alike) if _one_edit_apart(each, word)), None)


def expansions(index: Index, word: str) -> list[str]:
    """Return the commonest indexed words that start with this one and are clearly longer."""
    longer = index.spellings(word, len(word) + _MIN_OMITTED, _MAX_LENGTH)
    return [each for each in longer[:_MAX_EXPANSIONS] if not is_generic(each)]


def _one_edit_apart(right: str, typed: str) -> bool:
    """Return whether a letter was added, dropped, replaced or swapped with the next."""
    while right and right[0] == typed[:1]:
        right, typed = right[1:], typed[1:]
    swapped = typed[1::-1] + typed[2:]
    return right in (typed[1:], swapped) or right[1:] in (typed, typed[1:])
