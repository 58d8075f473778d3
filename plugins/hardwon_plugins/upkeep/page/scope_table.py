"""Export what decides which lessons a path gets, for a reader that cannot call recall."""

import os
from collections.abc import Iterable
from typing import Any

from hardwon import Record
from hardwon.kernel import NARROW_SCOPE, Kernel, Match, area_words, narrowness, plain_globs
from hardwon.plugin import anchor_path


def scope_table(kernel: Kernel, records: Iterable[Record]) -> dict[str, Any]:
    """Return the scopes of `records` and of rule files, and the repository's paths, as JSON."""
    workspace = kernel.workspace
    files = workspace.files()
    links = (path for path in files if os.path.islink(f"{workspace.root}/{path}"))
    sections = kernel.read(lambda index: index.load(index.rule_sections()).values())
    rule_files = {(each.location, each.files): each for each in sections}
    return {
        "files": files,
        "ignore_case": workspace.ignores_case,
        "symlinks": [(link, real) for link in links for real in workspace.through_symlinks([link])],
        "renames": list(kernel.former_names(files).items()),
        "areas": [(name, _globs(own)) for name, own in kernel.areas.items()],
        "area_words": area_words(),
        "records": [(record.id, _scope(record)) for record in records if record.scoped],
        "rule_files": [(each.location, _scope(each)) for each in rule_files.values()],
    }


def _globs(patterns: Iterable[str]) -> list[str]:
    return [glob for pattern in patterns for glob in plain_globs(pattern)]


def _scope(record: Record) -> dict[str, Any]:
    """Return the parts of a record's scope, the narrowest first, and the globs that it excludes."""
    parts = [
        *(_part("anchor", anchor, path=anchor_path(anchor)) for anchor in record.anchors),
        *(_part("file", each, globs=plain_globs(each)) for each in record.files if each[0] != "!"),
        *(_part("area", area) for area in record.areas),
    ]
    least = NARROW_SCOPE if record.type == "refuted" else 0
    narrowest_first = sorted(parts, key=lambda part: -part["narrowness"])
    return {
        "parts": [part for part in narrowest_first if part["narrowness"] >= least],
        "excluded": _globs(each[1:] for each in record.files if each[0] == "!"),
    }


def _part(kind: str, text: str, **matcher: object) -> dict[str, Any]:
    narrow = round(narrowness(Match(kind, "", text)), 2)
    return {"kind": kind, "text": text, "narrowness": narrow, **matcher}
