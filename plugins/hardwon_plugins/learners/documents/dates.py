"""Find the date of the event that a document describes."""

import re

from hardwon.plugin import Signal, parse_time

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:19|20)\d\d"
DATE = re.compile(
    rf"(?i)(?<!\d)(?:(?P<year>{_YEAR})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?"
    rf"|{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}|\b{_MONTH} {_DAY},? {_YEAR}"
    rf"|\d\d?[-/.]\d\d?[-/.]{_YEAR})(?!\d)"
)


def date_of(signal: Signal, stated: str, *texts: str) -> str | None:
    """Return the `stated` date, or else the first in `texts`. Ambiguous dates are skipped."""
    for text in (stated, *texts):
        if match := DATE.search(text):
            numeric = match["year"] and f"{match['year']}-{match['month']:0>2}-{match['day']:0>2}"
            try:
                return parse_time(numeric or match[0].replace(". ", " "))
            except ValueError as error:
                if text is stated:
                    signal.warn(f'{signal.name}: the date "{match[0]}" {error}; treated as unset')
    return None
