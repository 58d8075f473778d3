from hardwon._base.errors import Warn as Warn
from hardwon._base.text import (
    count as count,
    decode as decode,
    detect_encoding as detect_encoding,
    escape_ci_commands as escape_ci_commands,
    escape_tags as escape_tags,
    one_line as one_line,
    printable as printable,
    shorten as shorten,
    split_list as split_list,
)
from hardwon._base.time import parse_time as parse_time
from hardwon._change.model import Change as Change, FileChange as FileChange
from hardwon._model.areas import AREAS as AREAS, areas_in as areas_in, areas_of as areas_of
from hardwon._model.findings import Checked as Checked, Violation as Violation
from hardwon._model.lifecycle import advance as advance
from hardwon._model.matching import (
    anchor_path as anchor_path,
    matches as matches,
    names_exactly as names_exactly,
    pattern_roots as pattern_roots,
)
from hardwon._model.parse import mint_id as mint_id, parse_record as parse_record
from hardwon._model.path_kinds import (
    is_changelog as is_changelog,
    is_generated as is_generated,
    is_prose as is_prose,
    is_source as is_source,
    is_test as is_test,
    is_vendored as is_vendored,
)
from hardwon._model.record import (
    SEVERITIES as SEVERITIES,
    Severity as Severity,
    severity_rank as severity_rank,
)
from hardwon._model.redact import redact as redact
from hardwon._model.redact_rules import declares_kubernetes_secret as declares_kubernetes_secret
from hardwon._model.report import Diagnosis as Diagnosis, Item as Item, Report as Report
from hardwon._model.results import Query as Query
from hardwon._plugins.hookspecs import hookimpl as hookimpl
from hardwon._plugins.protocols import (
    Committed as Committed,
    FailureRuleSource as FailureRuleSource,
    History as History,
    InstructionSource as InstructionSource,
    Listing as Listing,
    MemoryProvider as MemoryProvider,
    PinSource as PinSource,
    Renderer as Renderer,
    Searching as Searching,
    SignalLearner as SignalLearner,
    Writing as Writing,
)
from hardwon._plugins.settings import key_variables as key_variables
from hardwon._plugins.signal import Proposal as Proposal, Signal as Signal
from hardwon._plugins.tools import AgentTool as AgentTool
from hardwon._system.background import start_in_background as start_in_background
from hardwon._system.database import Database as Database
from hardwon._system.files import (
    file_version as file_version,
    path_version as path_version,
    read_bytes as read_bytes,
    read_text as read_text,
    write_atomic as write_atomic,
)
from hardwon._system.secret_files import is_secret_file as is_secret_file
from hardwon._system.workspace import Workspace as Workspace
from hardwon._system.yaml import load_yaml as load_yaml, split_front_matter as split_front_matter
from hardwon_plugins.anchors.spans import SourceLines as SourceLines
from hardwon_plugins.guards.code_kind import CodeKind as CodeKind
from hardwon_plugins.guards.kind_registry import file_patterns as file_patterns
from hardwon_plugins.guards.model import (
    Breach as Breach,
    Command as Command,
    Guard as Guard,
    GuardKind as GuardKind,
    compile_pattern as compile_pattern,
)
from hardwon_plugins.leads.model import (
    Lead as Lead,
    LeadSearch as LeadSearch,
    LeadSource as LeadSource,
)
