"""Text as the words that the index holds and that a query asks for."""

from __future__ import annotations

import re
from collections.abc import Iterator

# Scripts that put no spaces between words are indexed as single characters and as pairs.
_UNSPACED = (
    *(("\u0e00", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff"), ("\u3040", "\u30ff")),
    *(("\u3400", "\u9fff"), ("\uac00", "\ud7af"), ("\uf900", "\ufaff")),
    ("\U00020000", "\U0003ffff"),
)
WORD = re.compile(r"\w+")
_JOINT = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def words(text: str, *, singles: bool = True) -> list[str]:
    """The words of `text`, without case or accents. An identifier gives its parts and itself."""
    return list(_words(text, singles=singles))


def neighbourhoods(path: str) -> tuple[str, str]:
    """What a file shares with its neighbours: a folder, or a name as in `a.c` and `test_a.py`."""
    folder, _, name = path.strip("/").rpartition("/")
    stem = name.lstrip(".").partition(".")[0].lower().removeprefix("test_")
    return f"{folder}/", stem.removesuffix("_test").removesuffix("_spec")


def _is_unspaced(word: str) -> bool:
    """Whether the word is in a script that puts no spaces between words."""
    return word >= "\u0e00" and any(low <= word[0] <= high for low, high in _UNSPACED)


def _words(text: str, *, singles: bool) -> Iterator[str]:
    if not text.isascii():
        text, runs = _unaccented(text)
        for run in runs:
            yield from run if singles or len(run) == 1 else ()
            yield from (run[i : i + 2] for i in range(len(run) - 1))
    for word in WORD.findall(text):
        if word.isascii() and word.islower() and "_" not in word:
            yield word
        else:
            yield from (parts := split_identifier(word))
            if len(parts) > 1:
                yield "".join(parts)


def split_identifier(word: str) -> list[str]:
    return [part.casefold() for part in _JOINT.split(word) if part]


def _unaccented(text: str) -> tuple[str, list[str]]:
    """The text in spaced scripts, and the runs in the others.

    Combining marks go, even those that spell vowels: SQLite would cut a word in two at each.
    """
    import itertools
    import unicodedata

    text = unicodedata.normalize("NFKC", text)
    plain = {}
    for char in set(text):
        if unicodedata.category(char)[0] == "M":
            plain[ord(char)] = ""
        elif not _is_unspaced(char):
            plain[ord(char)] = unicodedata.normalize("NFD", char)[0]
        elif not char.isalnum():
            plain[ord(char)] = " "
    plain |= {ord(a): b for a, b in zip("øØłŁđĐı", "oOlLdDi", strict=True)}
    text = text.translate(plain)
    dense = {char for char in set(text) if _is_unspaced(char)}
    if not dense:
        return text, []
    pieces = [(key, "".join(run)) for key, run in itertools.groupby(text, dense.__contains__)]
    return " ".join(run for key, run in pieces if not key), [run for key, run in pieces if key]
