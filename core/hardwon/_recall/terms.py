"""Extracting search terms from a query or a diff."""

from hardwon._recall.vocabulary import STOP, is_household_name
from hardwon._store.words import WORD, split_identifier, words

MAX_TERMS = 64
MAX_QUERY = 20_000


def terms(text: str) -> list[str]:
    """Return the distinct words of a query that are worth searching for.

    Stop words count only where there is nothing else. Of a long text, the start and the end are
    kept: that is where a request stands, before or after whatever was pasted with it.
    """
    half = MAX_QUERY // 2
    text = text if len(text) <= MAX_QUERY else f"{text[:half]} {text[-half:]}"
    found = list(dict.fromkeys(words(text, singles=False)))
    found = [word for word in found if word not in STOP] or found
    half = MAX_TERMS // 2
    return found if len(found) <= MAX_TERMS else found[:half] + found[-half:]


def symbols(code: str) -> dict[str, str]:
    """Return the multi-word identifiers in `code`, mapping the indexed form to the spelling."""
    found: dict[str, str] = {}
    for name in dict.fromkeys(WORD.findall(code)):
        parts = split_identifier(name)
        if len(parts) > 1 and not is_household_name(parts):
            found.setdefault("".join(parts), name)
    return found
