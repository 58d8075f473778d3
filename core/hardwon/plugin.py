"""What a plugin is written against. The built-in plugins use nothing else from the core."""

from hardwon._areas import AREAS, areas_in, areas_of
from hardwon._files import file_version, read_bytes, read_text, write_atomic
from hardwon._hooks import (
    Committed,
    Listing,
    MemoryProvider,
    Renderer,
    Searching,
    SignalLearner,
    Writing,
    hookimpl,
)
from hardwon._lifecycle import advance
from hardwon._matching import anchor_path, matches
from hardwon._parse import Warn, mint_id, parse_record
from hardwon._redact import redact
from hardwon._results import Item, Query, Report
from hardwon._secret_files import is_secret_file
from hardwon._signal import Proposal, Signal
from hardwon._text import count, decode, detect_encoding, one_line, printable, shorten
from hardwon._time import parse_time
from hardwon._workspace import Workspace
from hardwon._yaml import load_yaml, split_front_matter, split_list

__all__ = [
    "AREAS",
    "Committed",
    "Item",
    "Listing",
    "MemoryProvider",
    "Proposal",
    "Query",
    "Renderer",
    "Report",
    "Searching",
    "Signal",
    "SignalLearner",
    "Warn",
    "Workspace",
    "Writing",
    "advance",
    "anchor_path",
    "areas_in",
    "areas_of",
    "count",
    "decode",
    "detect_encoding",
    "file_version",
    "hookimpl",
    "is_secret_file",
    "load_yaml",
    "matches",
    "mint_id",
    "one_line",
    "parse_record",
    "parse_time",
    "printable",
    "read_bytes",
    "read_text",
    "redact",
    "shorten",
    "split_front_matter",
    "split_list",
    "write_atomic",
]
