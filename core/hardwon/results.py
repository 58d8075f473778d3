"""The types that the methods of Memory return, for annotations. Importing this loads them all."""

from hardwon._anchors.findings import Finding
from hardwon._api.tools import Tool, ToolResult, Tools
from hardwon._external.extensions import Extensions, PluginState, ProviderState
from hardwon._external.sharing import Sharing
from hardwon._external.snapshots import Refreshed
from hardwon._external.source_lessons import SourceLessons
from hardwon._external.sync import Synced
from hardwon._external.writes import Change
from hardwon._guards.prove import FlaggedCommit, Proof
from hardwon._guards.tally import GuardCount
from hardwon._history.indexer import Coverage
from hardwon._history.replay import Question, Replay
from hardwon._leads.finder import Leads
from hardwon._model.guards import Checked, Violation
from hardwon._model.results import Check, Subject, Suppressed
from hardwon._plugins.config import ExtendsEntry
from hardwon._sessions.notes import Notes
from hardwon._sessions.pin_list import Pin
from hardwon._sessions.pin_watch import PinChange, Watcher
from hardwon._sessions.pins import Pins
from hardwon._sessions.session import Session, Source
from hardwon._upkeep.conflicts import Conflict
from hardwon._upkeep.instructions import DeadReference, InstructionCheck
from hardwon._upkeep.verify import Verdict
from hardwon._write.learn import Learned

__all__ = [
    "Change",
    "Check",
    "Checked",
    "Conflict",
    "Coverage",
    "DeadReference",
    "ExtendsEntry",
    "Extensions",
    "Finding",
    "FlaggedCommit",
    "GuardCount",
    "InstructionCheck",
    "Leads",
    "Learned",
    "Notes",
    "Pin",
    "PinChange",
    "Pins",
    "PluginState",
    "Proof",
    "ProviderState",
    "Question",
    "Refreshed",
    "Replay",
    "Session",
    "Sharing",
    "Source",
    "SourceLessons",
    "Subject",
    "Suppressed",
    "Synced",
    "Tool",
    "ToolResult",
    "Tools",
    "Verdict",
    "Violation",
    "Watcher",
]
