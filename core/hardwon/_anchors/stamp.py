"""Giving a record's anchors their fingerprints."""

from __future__ import annotations

from dataclasses import replace

from hardwon._anchors.anchor import Anchor
from hardwon._anchors.findings import OutOfTimeError
from hardwon._anchors.fingerprint import take
from hardwon._anchors.working_tree import WorkingTree
from hardwon._base.errors import InputError, Warn
from hardwon._model.record import Record


def stamped(record: Record, tree: WorkingTree, warn: Warn) -> Record:
    """The record with the fingerprints that it had, and those that can be taken now."""
    fingerprints = {}
    for place in record.anchors:
        try:
            fingerprints[place] = record.fingerprints.get(place) or fingerprint(place, tree, warn)
        except InputError as error:
            warn(f"anchor {place} has no fingerprint: {error}")
        except OutOfTimeError:
            warn(f"anchor {place} has no fingerprint yet; `hardwon verify --update` takes one")
    return replace(record, fingerprints=fingerprints)


def fingerprint(place: str, tree: WorkingTree, warn: Warn) -> str:
    """The fingerprint of the code at a place, or an InputError that says why there is none."""
    anchor = Anchor.parse(place)
    if (source := tree.source(anchor.path)) is None:
        raise InputError(f"there is no file {anchor.path}; check the path")
    taken = take(anchor, source)
    in_part = anchor.symbol or anchor.lines
    if in_part if source.opaque else source.language and source.reader is source.plain:
        warn(source.caveat)
    return str(taken)
