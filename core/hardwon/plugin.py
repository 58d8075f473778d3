"""What a plugin is written against. The built-in plugins use nothing else from the core."""

from typing import TYPE_CHECKING

from hardwon._base.lazy import lazy_names

if TYPE_CHECKING:
    from hardwon._anchors.spans import SourceLines
    from hardwon._base.errors import Warn
    from hardwon._base.text import (
        count,
        decode,
        detect_encoding,
        escape_ci_commands,
        escape_tags,
        one_line,
        printable,
        shorten,
        split_list,
    )
    from hardwon._base.time import parse_time
    from hardwon._model.areas import AREAS, areas_in, areas_of
    from hardwon._model.change import Change, FileChange
    from hardwon._model.guards import Breach, Command, Guard, Violation, compile_pattern
    from hardwon._model.lifecycle import advance
    from hardwon._model.matching import anchor_path, matches, pattern_roots
    from hardwon._model.parse import mint_id, parse_record
    from hardwon._model.record import SEVERITIES, Severity, severity_rank
    from hardwon._model.redact import redact
    from hardwon._model.report import Item, Report
    from hardwon._model.results import Query
    from hardwon._plugins.guard_kinds import file_patterns
    from hardwon._plugins.hookspecs import hookimpl
    from hardwon._plugins.leads import Lead, LeadSearch, LeadSource
    from hardwon._plugins.protocols import (
        Committed,
        FailureRuleSource,
        GuardKind,
        History,
        InstructionSource,
        Listing,
        MemoryProvider,
        PinSource,
        Renderer,
        Searching,
        SignalLearner,
        Writing,
    )
    from hardwon._plugins.settings import key_variables
    from hardwon._plugins.signal import Proposal, Signal
    from hardwon._system.files import file_version, read_bytes, read_text, write_atomic
    from hardwon._system.secret_files import is_secret_file
    from hardwon._system.workspace import Workspace
    from hardwon._system.yaml import load_yaml, split_front_matter
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "_base.errors": "Warn",
            "_base.text": "count decode detect_encoding escape_ci_commands escape_tags one_line "
            "printable shorten split_list",
            "_base.time": "parse_time",
            "_model.areas": "AREAS areas_in areas_of",
            "_model.lifecycle": "advance",
            "_model.matching": "pattern_roots anchor_path matches",
            "_model.parse": "mint_id parse_record",
            "_model.record": "SEVERITIES Severity severity_rank",
            "_model.redact": "redact",
            "_model.report": "Item Report",
            "_model.results": "Query",
            "_plugins.hookspecs": "hookimpl",
            "_plugins.leads": "Lead LeadSearch LeadSource",
            "_plugins.protocols": "GuardKind "
            "Committed FailureRuleSource History InstructionSource Listing "
            "MemoryProvider PinSource Renderer Searching SignalLearner "
            "Writing",
            "_plugins.settings": "key_variables",
            "_plugins.signal": "Proposal Signal",
            "_system.files": "file_version read_bytes read_text write_atomic",
            "_system.secret_files": "is_secret_file",
            "_system.workspace": "Workspace",
            "_system.yaml": "load_yaml split_front_matter",
            "_model.guards": "Breach Command Guard Violation compile_pattern",
            "_model.change": "Change FileChange",
            "_anchors.spans": "SourceLines",
            "_plugins.guard_kinds": "file_patterns",
        },
    )

__all__ = [
    "AREAS",
    "SEVERITIES",
    "Breach",
    "Change",
    "Command",
    "Committed",
    "FailureRuleSource",
    "FileChange",
    "Guard",
    "GuardKind",
    "History",
    "InstructionSource",
    "Item",
    "Lead",
    "LeadSearch",
    "LeadSource",
    "Listing",
    "MemoryProvider",
    "PinSource",
    "Proposal",
    "Query",
    "Renderer",
    "Report",
    "Searching",
    "Severity",
    "Signal",
    "SignalLearner",
    "SourceLines",
    "Violation",
    "Warn",
    "Workspace",
    "Writing",
    "advance",
    "anchor_path",
    "areas_in",
    "areas_of",
    "compile_pattern",
    "count",
    "decode",
    "detect_encoding",
    "escape_ci_commands",
    "escape_tags",
    "file_patterns",
    "file_version",
    "hookimpl",
    "is_secret_file",
    "key_variables",
    "load_yaml",
    "matches",
    "mint_id",
    "one_line",
    "parse_record",
    "parse_time",
    "pattern_roots",
    "printable",
    "read_bytes",
    "read_text",
    "redact",
    "severity_rank",
    "shorten",
    "split_front_matter",
    "split_list",
    "write_atomic",
]


def __dir__() -> list[str]:
    return __all__
