"""Times and durations, as people write them and as records keep them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from hardwon._base.errors import UsageError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}


def now() -> str:
    """The present, as records keep it."""
    return _iso(datetime.now(UTC))


def after(ttl: str | timedelta) -> str:
    """The time at which something that lives for `ttl`, such as `7d`, expires."""
    try:
        if isinstance(ttl, str):
            match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdwy])", ttl.strip().lower())
            if not match:
                raise UsageError(f'"{ttl}" is not a time to live; write it like 90m, 12h or 7d')
            ttl = timedelta(seconds=float(match[1]) * _UNITS[match[2]])
        return _iso(datetime.now(UTC) + ttl)
    except OverflowError:
        raise UsageError(f'"{ttl}" is too long; leave it out for a record that stays') from None


def seconds(time: str | None) -> float | None:
    """A record's time as seconds since the epoch. One without a zone is in UTC."""
    if not time:
        return None
    moment = datetime.fromisoformat(time)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def parse_time(value: str | float) -> str:
    """ISO 8601 for a date in any common spelling, or for seconds since the epoch.

    Raises ValueError for anything else, and for a date such as 03/04/2026 that reads two ways.
    """
    text = str(value).strip()
    if re.fullmatch(r"\d{9,11}(\.\d+)?", text):
        return _iso(datetime.fromtimestamp(float(text), UTC))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled_out(text)
    else:
        if re.match(r"\d{4}-\d\d-\d\d($|T)", text):
            return text
    has_clock = ":" in text or moment.time() != datetime.min.time()
    return moment.isoformat() if has_clock else moment.date().isoformat()


def _spelled_out(text: str) -> datetime:
    from dateutil import parser

    def read(year: int, *, day_first: bool) -> datetime:
        default = datetime(year, 1, 1)
        return parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone)

    def zone(_name: str | None, offset: int | None) -> int:
        return offset or 0

    try:
        if len(text) > 80:
            raise ValueError
        # Dots between the numbers are a European habit, where the day comes first.
        moment = read(2000, day_first=bool(re.match(r"\d\d?\.\d\d?\.", text)))
        if moment != read(2004, day_first=bool(re.match(r"\d\d?\.\d\d?\.", text))):
            raise ValueError
        moment.timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError("is not a date; write it like 2026-03-31") from None
    if re.match(r"\d\d?[/-]\d\d?[/-]", text) and moment != read(2000, day_first=True):
        raise ValueError("could be day first or month first; write it like 2026-03-31")
    return moment


def _iso(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
