"""The types that the methods of Memory return, for annotations. Importing this loads them all."""

from hardwon._agents.notes import Notes
from hardwon._agents.pin_watch import PinChange, Watcher
from hardwon._agents.pins import Pin, Pins
from hardwon._agents.session import Session, Source
from hardwon._agents.tools import Tool, ToolResult, Tools
from hardwon._external.extensions import Extensions, PluginState, ProviderState
from hardwon._external.sync import Change, Synced
from hardwon._freshness.findings import Finding
from hardwon._freshness.verify import Verdict
from hardwon._recall.replay import Question, Replay
from hardwon._records.results import Check, Suppressed
from hardwon._review.conflicts import Conflict
from hardwon._review.learn import Learned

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
