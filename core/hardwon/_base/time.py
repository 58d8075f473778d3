"""Parsing and formatting times and durations."""

import re
from datetime import UTC, datetime, timedelta
from functools import partial

from hardwon._base.errors import UsageError

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}


def now() -> str:
    """Return the current UTC time in ISO 8601."""
    return _iso(datetime.now(UTC))


def after(ttl: str | timedelta) -> str:
    """Return the ISO 8601 time that is `ttl`, such as `7d`, from now."""
    try:
        if isinstance(ttl, str):
            match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdwy])", ttl.strip().lower())
            if not match:
                raise UsageError(f'"{ttl}" is not a time to live; write it like 90m, 12h or 7d')
            ttl = timedelta(seconds=float(match[1]) * _UNIT_SECONDS[match[2]])
        return _iso(datetime.now(UTC) + ttl)
    except OverflowError:
        raise UsageError(
            f'"{ttl}" is too long; leave it out for a record that never expires'
        ) from None


def seconds(time: str | None) -> float | None:
    """Convert an ISO 8601 time to seconds since the epoch. Assume UTC if it has no zone."""
    if not time:
        return None
    moment = datetime.fromisoformat(time)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def parse_time(value: str | float) -> str:
    """Convert a date in any common format, or seconds since the epoch, to ISO 8601.

    Raises ValueError for anything else, and for an ambiguous date such as 03/04/2026.
    """
    text = str(value).strip()
    if re.fullmatch(r"\d{9,11}(\.\d+)?", text):
        return _iso(datetime.fromtimestamp(float(text), UTC))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_free_form(text)
    else:
        if re.match(r"\d{4}-\d\d-\d\d($|T)", text):
            return text
    has_clock = ":" in text or moment.time() != datetime.min.time()
    return moment.isoformat() if has_clock else moment.date().isoformat()


def _parse_free_form(text: str) -> datetime:
    from dateutil import parser

    def read(year: int, *, day_first: bool) -> datetime:
        parse = partial(parser.parse, tzinfos=lambda _name, offset: offset or 0)
        return parse(text, default=datetime(year, 1, 1), dayfirst=day_first)

    # Dots between the numbers are a European habit, where the day comes first.
    dotted = bool(re.match(r"\d\d?\.\d\d?\.", text))
    try:
        if len(text) > 80:
            raise ValueError
        moment = read(2000, day_first=dotted)
        if moment != read(2004, day_first=dotted):  # The text has no year.
            raise ValueError
        moment.timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError("is not a date; write it like 2026-03-31") from None
    if re.match(r"\d\d?[/-]\d\d?[/-]", text) and moment != read(2000, day_first=True):
        raise ValueError("could be day first or month first; write it like 2026-03-31")
    return moment


def _iso(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
