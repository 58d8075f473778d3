"""A record with its anchors and file patterns brought up to date."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from hardwon._anchors.anchor import Anchor
from hardwon._anchors.findings import STALE, Finding
from hardwon._anchors.fingerprint import Fingerprint
from hardwon._anchors.stamp import fingerprint
from hardwon._anchors.working_tree import WorkingTree
from hardwon._base.errors import InputError, ignore_warning
from hardwon._model.record import Record


def followed(
    record: Record, anchors: Sequence[Finding], scopes: Sequence[Finding], tree: WorkingTree
) -> tuple[Record, tuple[tuple[str, str], ...]]:
    """The record with its moves followed, and those moves. Changed code stays changed."""
    moves = {each.place: each.now for each in scopes if each.now}
    anchor_moves = {}
    fingerprints = dict(record.fingerprints)
    for each in anchors:
        stored = record.fingerprints.get(each.place)
        stale = each.freshness in STALE
        was, now = Anchor.parse(each.place), Anchor.parse(each.now or each.place)
        # An old fingerprint belongs with its old line numbers: they lead to the earlier code.
        if (now := now._replace(lines=was.lines) if stale else now) != was:
            anchor_moves[each.place] = str(now)
        place = anchor_moves.get(each.place, each.place)
        if not stale and (stored is None or (each.now and Fingerprint.parse(stored))):
            with contextlib.suppress(InputError):
                stored = fingerprint(place, tree, ignore_warning)
        if stored:
            fingerprints[place] = stored
    new = replace(record, anchors=_moved(record.anchors, anchor_moves))
    new = replace(new, files=_moved(record.files, moves))
    kept = {place: fingerprints[place] for place in new.anchors if place in fingerprints}
    changes = tuple(dict.fromkeys([*anchor_moves.items(), *moves.items()]))
    return replace(new, fingerprints=kept) if anchors else new, changes


def confirmed(
    record: Record, anchors: Sequence[Finding], scopes: Sequence[Finding], tree: WorkingTree
) -> Record:
    """The record tied to the code as it is now, without the places that are gone."""
    fingerprints = {}
    for each in anchors:
        place = each.now or each.place
        try:
            fingerprints[place] = fingerprint(place, tree, ignore_warning)
        except InputError:
            if each.freshness == "changed":
                raise
            if stored := record.fingerprints.get(each.place):
                fingerprints[place] = stored
    return replace(
        record,
        anchors=_moved(record.anchors, _destinations(anchors)),
        files=_moved(record.files, _destinations(scopes)),
        fingerprints=fingerprints,
    )


def _destinations(findings: Sequence[Finding]) -> dict[str, str]:
    return {f.place: "" if f.freshness == "gone" else f.now or f.place for f in findings}


def _moved(places: Sequence[str], moves: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(moves.get(place, place) for place in places)))
