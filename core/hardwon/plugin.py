"""What a plugin is written against. The built-in plugins use nothing else from the core."""

import importlib
from typing import TYPE_CHECKING

from hardwon._edges.files import file_version, read_bytes, read_text, write_atomic
from hardwon._edges.secret_files import is_secret_file
from hardwon._edges.text import count, decode, detect_encoding, one_line, printable, shorten
from hardwon._edges.time import parse_time
from hardwon._edges.workspace import Workspace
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
from hardwon._records.areas import AREAS, areas_in, areas_of
from hardwon._records.matching import anchor_path, matches
from hardwon._records.parse import Warn, mint_id, parse_record
from hardwon._records.results import Query

if TYPE_CHECKING:
    from hardwon._edges.yaml import load_yaml, split_front_matter, split_list
    from hardwon._records.lifecycle import advance
    from hardwon._records.redact import redact
    from hardwon._records.report import Item, Report
    from hardwon._review.signal import Proposal, Signal
else:
    # A hook runs on every prompt and needs none of these, so they load on first use.
    _LATER = {
        **dict.fromkeys(("load_yaml", "split_front_matter", "split_list"), "_edges.yaml"),
        "advance": "_records.lifecycle",
        "redact": "_records.redact",
        **dict.fromkeys(("Item", "Report"), "_records.report"),
        **dict.fromkeys(("Proposal", "Signal"), "_review.signal"),
    }

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"hardwon.{_LATER[name]}"), name)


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
