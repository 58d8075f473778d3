"""The types that the methods of Memory return, for annotations. Importing this loads them all."""

from hardwon._conflicts import Conflict
from hardwon._learn import Learned
from hardwon._results import Check, Suppressed

__all__ = [
    "Check",
    "Conflict",
    "Learned",
    "Suppressed",
]
