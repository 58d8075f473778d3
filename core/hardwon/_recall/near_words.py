"""Finding the words in the index that a task's word abbreviates or misspells.

The index holds only stems. So stems pick a few records, and those give the real spellings.
"""

import itertools
from collections import Counter
from collections.abc import Iterator

from hardwon._recall.vocabulary import base_forms, is_common, is_generic
from hardwon._store.index import Index
from hardwon._store.words import words

_MIN_ABBREVIATION = 3
_MIN_OMITTED = 3  # An abbreviation saves at least this many letters.
_MIN_MISSPELLING = 5  # Among shorter words, one letter makes another word too often.
_MAX_LENGTH = 30
_MAX_ENDING = 7  # The most letters that stemming takes off a word.
_MAX_STEMS = 4
_RECORDS_PER_STEM = 4
_RECORDS_TO_CONFIRM = 12


def can_be_near(word: str) -> bool:
    """Return whether it makes sense to look for words near this one."""
    return _MIN_ABBREVIATION <= len(word) <= _MAX_LENGTH and word.isalpha() and not is_generic(word)


def correction(index: Index, word: str) -> str | None:
    """Return the commonest indexed word that is one typing mistake away, if there is one."""
    if len(word) < _MIN_MISSPELLING or is_common(word):
        return None
    # Stems are found by their first two letters, so the likely mistakes there are tried outright.
    found = {word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in (0, 1)}
    found.add(word[0] + word[2:])
    found.update(word[0] + vowel + rest for vowel in "aeiou" for rest in (word[1:], word[2:]))
    for stem in index.stems(word[:2]):
        if _could_be_stem(stem, word):
            found.update(_repairs(word, stem))
            if word.startswith(_as_spelled(stem)) and len(stem) > 3:  # A mistake in the ending.
                found.update(w for w in _spellings(index, stem) if _one_edit_apart(w, word))
    rows = {each: index.rows_containing(each) for each in sorted(found - {word})}
    commonest = sorted(filter(rows.get, rows), key=lambda each: -len(rows[each]))
    return next((each for each in commonest if _is_written(index, each, rows[each])), None)


def _is_written(index: Index, word: str, rows: list[int]) -> bool:
    """Return whether the rows have a regular form of the word: a non-word can share their stem."""
    forms = base_forms(word)
    written = _words_starting(index, rows[:_RECORDS_TO_CONFIRM], word[:3])
    return any(not forms.isdisjoint(base_forms(each)) for each in written)


def expansions(index: Index, word: str) -> list[str]:
    """Return the commonest indexed words that start with this one and are clearly longer."""
    stems = Counter({stem: count for stem, count in index.stems(word).items() if stem != word})
    found: list[str] = []
    for stem, _ in stems.most_common(_MAX_STEMS):
        longer = (w for w in _spellings(index, stem) if len(w) >= len(word) + _MIN_OMITTED)
        found += itertools.islice((w for w in longer if w.startswith(word) and w.isalpha()), 1)
    return [each for each in dict.fromkeys(found) if not is_generic(each)]


def _spellings(index: Index, stem: str) -> Iterator[str]:
    """Return the words that may have this stem, from a few of the records that contain it."""
    return _words_starting(index, index.rows_with_stem(stem, _RECORDS_PER_STEM), _as_spelled(stem))


def _words_starting(index: Index, rows: list[int], start: str) -> Iterator[str]:
    """Yield each row's words that begin with `start`, the shortest first."""
    for row in rows:
        record = index.load([row])[row]
        text = [record.title, record.body, record.command or "", *record.checks, *record.tags]
        pieces = " ".join([*text, *record.files, *record.anchors, *record.routes]).split()
        likely = " ".join(each for each in pieces if start in each.lower() or not each.isascii())
        found = {word for word in words(likely) if word.startswith(start)}
        yield from sorted(found, key=lambda word: (len(word), word))


def _as_spelled(stem: str) -> str:
    """Return the part of a stem that all its words start with: `retr` for `retri`."""
    return stem[:-1] if stem.endswith(("i", "e")) else stem


def _could_be_stem(stem: str, word: str) -> bool:
    """Return whether the word starts with the stem, give or take one typing mistake."""
    if not max(3, len(word) - _MAX_ENDING - 1) <= len(stem) <= len(word) + 1:
        return False
    if stem[3:4] not in word[2:5] and len(stem) > 5 and stem[2] != word[2]:
        return False  # Most stems end here, which saves building their repairs.
    return word.startswith(_as_spelled(stem)) or any(_repairs(word, stem))


def _repairs(word: str, stem: str) -> Iterator[str]:
    """Yield the word with one edit that makes it start like the stem."""
    start = _as_spelled(stem)
    if not word.startswith(start):
        yield from (each for each in _edits_towards(word, start) if each.startswith(start))


def _one_edit_apart(right: str, word: str) -> bool:
    return right in _edits_towards(word, right)


def _edits_towards(word: str, other: str) -> tuple[str, ...]:
    """Return the word with a letter dropped, added, replaced or swapped where the two differ."""
    at = 0
    while at < len(word) and word[at] == other[at : at + 1]:
        at += 1
    head, letter, wrong, rest = word[:at], other[at : at + 1], word[at : at + 1], word[at + 1 :]
    swapped = rest[:1] + wrong + rest[1:]
    return head + rest, head + letter + wrong + rest, head + letter + rest, head + swapped
