"""The real repeated mistakes in ../shared/repeats."""

import json

from support import SHARED

FILE = SHARED / "repeats/cases.jsonl"


def repeat_cases(project=None):
    """Return all the cases, or those of the repository with this name."""
    cases = map(json.loads, FILE.read_text(encoding="utf-8").splitlines())
    return [case for case in cases if project in (None, case["repo"].split("/")[1])]
