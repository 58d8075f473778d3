"""What the learner and the importer share: knowing CodeDecay's JSON, and reporting on it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hardwon import InputError
from hardwon.plugin import Signal
from hardwon_plugins.compat.codedecay.entries import Entry, Reading
from hardwon_plugins.compat.codedecay.sections import SECTIONS

STORED = (*SECTIONS, "learningEvents")


def top_level(signal: Signal) -> dict[str, Any]:
    """The input's outermost fields under lower-case keys. None of one that is a single record."""
    whole = signal.json if isinstance(signal.json, dict) else {}
    fields = {key.strip().lower(): value for key, value in whole.items()}
    return {} if "body" in fields else fields


def has_any(signal: Signal, lists: Iterable[str]) -> bool:
    """Whether the input is an object with one of these lists, or the broken start of one."""
    names = [name.lower() for name in lists]
    if signal.json is not None:
        return any(isinstance(top_level(signal).get(name), list) for name in names)
    start = signal.head.lstrip()
    json_lines = re.match(r"\{[^\n]*\}[ \t]*\n\s*\{", start)
    listed = re.search(rf'(?i)"(?:{"|".join(names)})"\s*:\s*\[', start)
    return start.startswith("{") and not json_lines and bool(listed)


@contextlib.contextmanager
def opened(signal: Signal, formats: str) -> Iterator[Entry]:
    """The input's outermost object. On leaving, an InputError names the entries that were bad."""
    reading = Reading(signal.name, signal.warn)
    try:
        root = reading.parse(signal.text)
    except InputError as error:
        raise InputError(f"{error}. The formats understood include {formats}") from None
    yield root
    reading.tell_redactions()
    if reading.skipped:
        raise InputError("\n".join(reading.problems()))
