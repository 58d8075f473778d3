"""Removing secrets from text."""

from __future__ import annotations

import re


def redact(text: str) -> tuple[str, list[str]]:
    """`text` without its secrets, and the kinds that were removed."""
    clean, found = re.subn(r"\bgh[pousr]_[A-Za-z0-9]{20,}", "[REDACTED]", text)
    return clean, ["GitHub token"] if found else []
