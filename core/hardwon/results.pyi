from hardwon._model.findings import Checked as Checked, Violation as Violation
from hardwon._model.results import Check as Check, Subject as Subject, Suppressed as Suppressed
from hardwon._plugins.config import ExtendsEntry as ExtendsEntry
from hardwon_plugins.anchors.findings import Finding as Finding
from hardwon_plugins.guards.prove import GuardProof as GuardProof, Proof as Proof
from hardwon_plugins.guards.replay import FlaggedCommit as FlaggedCommit
from hardwon_plugins.guards.tally import GuardCount as GuardCount
from hardwon_plugins.history.indexer import Coverage as Coverage
from hardwon_plugins.history.replay import Question as Question, Replay as Replay
from hardwon_plugins.leads.finder import Leads as Leads
from hardwon_plugins.learners.learning import Learned as Learned
from hardwon_plugins.rule_files.verify import (
    DeadReference as DeadReference,
    InstructionCheck as InstructionCheck,
)
from hardwon_plugins.sessions.notes import Notes as Notes
from hardwon_plugins.sessions.pin_list import Pin as Pin
from hardwon_plugins.sessions.pin_watch import PinChange as PinChange, Watcher as Watcher
from hardwon_plugins.sessions.pins import Pins as Pins
from hardwon_plugins.sessions.session import Session as Session, Source as Source
from hardwon_plugins.sharing.api import Sharing as Sharing
from hardwon_plugins.sharing.providers.extensions import (
    Extensions as Extensions,
    PluginState as PluginState,
    ProviderState as ProviderState,
)
from hardwon_plugins.sharing.providers.snapshots import Refreshed as Refreshed
from hardwon_plugins.sharing.providers.sync import Synced as Synced
from hardwon_plugins.tools.dispatch import Tool as Tool, ToolResult as ToolResult, Tools as Tools
from hardwon_plugins.twins.model import Twin as Twin, Twins as Twins
from hardwon_plugins.upkeep.conflicts import Conflict as Conflict
from hardwon_plugins.upkeep.verify import Verdict as Verdict
