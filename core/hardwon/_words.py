"""Text as the words that the index holds and that a query asks for."""

from __future__ import annotations

import re

MAX_TERMS = 64

# Scripts that put no spaces between words are indexed as single characters and as pairs.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"

_STOP = frozenset(
    """a about an and any are as at be been but by can could did do does for from had has have how
    i if in into is it its me my no not of on or our please should so than that the their them
    then there these they this to us was we were what when where which while who why will with
    would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """The words of `text` in lower case. An identifier gives its parts and itself."""
    found: list[str] = []
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
        for run in re.findall(f"[{_UNSPACED}]+", text):
            found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        text = re.sub(f"[{_UNSPACED}]+", " ", text)
    for word in re.findall(r"\w+", text):
        parts = [word]
        if "_" in word or not word[1:].islower():
            parts = re.split(r"_|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word)
            parts = [part for part in parts if part]
        found += [part.casefold() for part in parts]
        if len(parts) > 1:
            found.append("".join(parts).casefold())
    return found


def terms(text: str) -> list[str]:
    """The distinct words of a query that are worth searching for."""
    return [word for word in dict.fromkeys(words(text[:20_000])) if word not in _STOP][:MAX_TERMS]
