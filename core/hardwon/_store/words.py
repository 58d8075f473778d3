"""Splitting text into words, for indexing and for queries."""

import re

# Scripts that put no spaces between words are indexed as single characters and as pairs.
_UNSPACED = (
    *(("\u0e00", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff"), ("\u3040", "\u30ff")),
    *(("\u3400", "\u9fff"), ("\uac00", "\ud7af"), ("\uf900", "\ufaff")),
    ("\U00020000", "\U0003ffff"),
)
WORD = re.compile(r"\w+")
_WORD_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def words(text: str, *, singles: bool = True) -> list[str]:
    """Split `text` into words without case or accents. An identifier also gives its parts."""
    found: list[str] = []
    if not text.isascii():
        text, runs = _unaccented(text)
        for run in runs:
            found += run if singles or len(run) == 1 else ()
            found += [run[i : i + 2] for i in range(len(run) - 1)]
    for word in WORD.findall(text):
        if word.isascii() and word.islower() and "_" not in word:
            found.append(word)
        else:
            found += (parts := split_identifier(word))
            if len(parts) > 1:
                found.append("".join(parts))
    return found


def proximity_keys(path: str) -> tuple[str, str]:
    """Return the keys that relate files: the folder, and the stem (`a` for `test_a.py`)."""
    folder, _, name = path.strip("/").rpartition("/")
    stem = name.lstrip(".").partition(".")[0].lower().removeprefix("test_")
    return f"{folder}/", stem.removesuffix("_test").removesuffix("_spec")


def _is_unspaced(word: str) -> bool:
    """Return whether the word is in a script that puts no spaces between words."""
    return word >= "\u0e00" and any(low <= word[0] <= high for low, high in _UNSPACED)


def split_identifier(word: str) -> list[str]:
    return [part.casefold() for part in _WORD_BOUNDARY.split(word) if part]


def _unaccented(text: str) -> tuple[str, list[str]]:
    """Remove accents. Return the text in spaced scripts, and the runs in unspaced scripts.

    All combining marks are removed, even vowel signs, because SQLite splits words at them.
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
    unspaced = {char for char in set(text) if _is_unspaced(char)}
    if not unspaced:
        return text, []
    pieces = [(key, "".join(run)) for key, run in itertools.groupby(text, unspaced.__contains__)]
    return " ".join(run for key, run in pieces if not key), [run for key, run in pieces if key]
