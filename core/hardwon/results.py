"""The types that the methods of Memory return, for annotations. Importing this loads them all."""

from hardwon._conflicts import Conflict
from hardwon._external import Extensions, PluginState, ProviderState
from hardwon._freshness.findings import Finding
from hardwon._freshness.verify import Verdict
from hardwon._learn import Learned
from hardwon._notes import Notes
from hardwon._pin_watch import PinChange, Watcher
from hardwon._pins import Pin, Pins
from hardwon._replay import Question, Replay
from hardwon._results import Check, Suppressed
from hardwon._session import Session, Source
from hardwon._sync import Change, Synced
from hardwon._tools import Tool, ToolResult, Tools

__all__ = [
    "Change",
    "Check",
    "Conflict",
    "Extensions",
    "Finding",
    "Learned",
    "Notes",
    "Pin",
    "PinChange",
    "Pins",
    "PluginState",
    "ProviderState",
    "Question",
    "Replay",
    "Session",
    "Source",
    "Suppressed",
    "Synced",
    "Tool",
    "ToolResult",
    "Tools",
    "Verdict",
    "Watcher",
]
