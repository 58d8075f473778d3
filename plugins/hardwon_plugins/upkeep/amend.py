"""Updating a record's anchors, file patterns and fingerprints after its code moved or changed."""

import contextlib
from collections.abc import Mapping, Sequence

from hardwon import InputError, Record
from hardwon.kernel import ignore_warning, replace
from hardwon_plugins.anchors.anchor import Anchor
from hardwon_plugins.anchors.findings import STALE, Finding
from hardwon_plugins.anchors.fingerprint import Fingerprint, fingerprint_anchor
from hardwon_plugins.anchors.working_tree import WorkingTree


def follow_moves(
    record: Record, anchors: Sequence[Finding], scopes: Sequence[Finding], tree: WorkingTree
) -> tuple[Record, tuple[tuple[str, str], ...]]:
    """Return the record updated for moved code, and the moves. Changed code stays changed."""
    moves = {each.place: each.now for each in scopes if each.now}
    anchor_moves = {}
    fingerprints = dict(record.fingerprints)
    for each in anchors:
        stored = record.fingerprints.get(each.place)
        stale = each.freshness in STALE
        was, now = Anchor.parse(each.place), Anchor.parse(each.now or each.place)
        # A stale anchor keeps its line numbers, which are needed to find the earlier code.
        if (now := now._replace(lines=was.lines) if stale else now) != was:
            anchor_moves[each.place] = str(now)
        place = anchor_moves.get(each.place, each.place)
        if not stale and (stored is None or (each.now and Fingerprint.parse(stored))):
            with contextlib.suppress(InputError):
                stored = fingerprint_anchor(place, tree, ignore_warning)
        if stored:
            fingerprints[place] = stored
    new = replace(record, anchors=_apply_moves(record.anchors, anchor_moves))
    new = replace(new, files=_apply_moves(record.files, moves))
    kept = {place: fingerprints[place] for place in new.anchors if place in fingerprints}
    changes = tuple(dict.fromkeys([*anchor_moves.items(), *moves.items()]))
    return replace(new, fingerprints=kept) if anchors else new, changes


def refresh_fingerprints(
    record: Record, anchors: Sequence[Finding], scopes: Sequence[Finding], tree: WorkingTree
) -> Record:
    """Return the record with new fingerprints, and without anchors and patterns that are gone."""
    fingerprints = {}
    for each in anchors:
        place = each.now or each.place
        try:
            fingerprints[place] = fingerprint_anchor(place, tree, ignore_warning)
        except InputError:
            if each.freshness == "changed":
                raise
            if stored := record.fingerprints.get(each.place):
                fingerprints[place] = stored
    return replace(
        record,
        anchors=_apply_moves(record.anchors, _destinations(anchors)),
        files=_apply_moves(record.files, _destinations(scopes)),
        fingerprints=fingerprints,
    )


def _destinations(findings: Sequence[Finding]) -> dict[str, str]:
    return {f.place: "" if f.freshness == "gone" else f.now or f.place for f in findings}


def _apply_moves(places: Sequence[str], moves: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(moves.get(place, place) for place in places)))
