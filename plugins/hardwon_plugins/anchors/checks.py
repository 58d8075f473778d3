"""Checking one anchor, or one file pattern, against the working tree."""

import os
from collections import Counter
from collections.abc import Callable

from hardwon import InputError
from hardwon.kernel import ancestors
from hardwon.plugin import matches, pattern_roots
from hardwon_plugins.anchors.anchor import Anchor
from hardwon_plugins.anchors.findings import Finding, OutOfTimeError
from hardwon_plugins.anchors.fingerprint import Fingerprint, take_fingerprint
from hardwon_plugins.anchors.source import Source
from hardwon_plugins.anchors.working_tree import WorkingTree

_MAX_WATCHED_FILES = 200


def check_anchor(
    place: str, stored: str | None, tree: WorkingTree, *, with_diff: bool
) -> tuple[Finding, list[str]]:
    """Return an anchor's finding, and the paths whose change would invalidate it."""
    anchor = Anchor.parse(place)
    try:
        source = tree.source(anchor.path)
    except InputError as error:
        return Finding(place, note=str(error)), [anchor.path]
    fingerprint = Fingerprint.parse(stored or "")
    if source and fingerprint and source.digest == fingerprint.file:
        return Finding(place), [anchor.path]
    if source is None and tree.is_outside_checkout(anchor.path):
        note = f"{anchor.path} is not in this checkout, so it cannot be compared"
        return Finding(place, note=note), [anchor.path]
    from hardwon_plugins.anchors.tracking import CodeTracker, nearest_files

    tree.require_time(len(source.text) if source else 0)
    try:
        if fingerprint:
            finding = CodeTracker(anchor, fingerprint, tree).find(source, with_diff=with_diff)
        else:
            finding = _check_exists(anchor, stored, source, tree)
    except OutOfTimeError as error:
        error.guess = "changed" if source else "gone"
        raise
    watched = [anchor.path, *([Anchor.parse(finding.now).path] if finding.now else [])]
    if finding.freshness == "gone":  # The code may still be pasted into a nearby file.
        near = nearest_files(anchor.path, tree.files)[:_MAX_WATCHED_FILES]
        watched += sorted({path for file in (anchor.path, *near) for path in ancestors(file)})
    return finding._replace(place=place), watched


def _check_exists(
    anchor: Anchor, stored: str | None, source: Source | None, tree: WorkingTree
) -> Finding:
    """Check only that the anchor exists, because there is no fingerprint to compare with."""
    if stored:
        note = f'this version cannot read its "{stored.partition(":")[0][:20]}" fingerprint'
    else:
        note = "it has no fingerprint yet; `hardwon verify --update` adds one"
    path = anchor.path
    try:
        if source is None:
            path = tree.renamed_to(path) or path
            if (source := tree.source(path)) is None:
                raise InputError(f"there is no file {path}")
        take_fingerprint(anchor, source)
    except InputError as error:
        # Only a complete parse can prove that the file does not define a name.
        unsure = source and (source.reader is source.text_reader or source.reader.error_line)
        if not (source and unsure and anchor.name and anchor.name[-1] in source.text):
            return Finding("", "gone", note=str(error))
        note = f"{error} in a way that hardwon recognises, so changes are not detected"
    if path == anchor.path:
        return Finding("", note=note)
    return Finding("", "moved", str(anchor._replace(path=path)), note)


def check_pattern(
    pattern: str, tree: WorkingTree, once_matched: Callable[[], bool]
) -> tuple[Finding, list[str]]:
    """Return a pattern's finding, and the paths whose change would invalidate it."""
    roots = sorted(pattern_roots(pattern))
    below = tuple(roots)
    if file := next((f for f in tree.files if f.startswith(below) and matches(pattern, f)), None):
        return Finding(pattern), [file]
    watched = sorted({folder for root in roots for folder in ancestors(root)})
    if any(tree.is_outside_checkout(root or pattern.lstrip("/")) for root in roots):
        return Finding(pattern), watched
    if not once_matched():
        return Finding(pattern, note="it matches no file, now or in git's history"), watched
    log, top = tree.removals(roots), str(tree.workspace.root)
    renamed = (old for old in log.renames if matches(pattern, old))
    moves = {old: new for old in renamed if (new := log.current_name(old, top))}
    if now := _updated_pattern(pattern, roots, moves):
        return Finding(pattern, "moved", now), [*watched, next(iter(moves.values()))]
    examples = [f"{old} is now {new}" for old, new in moves.items()][:3]
    note = "; ".join(["it no longer matches any file", *examples])
    return Finding(pattern, "gone", note=note), watched


def _updated_pattern(pattern: str, roots: list[str], moves: dict[str, str]) -> str | None:
    """Return an updated pattern that matches most of the moved files, if there is one."""
    votes: Counter[str] = Counter()
    for old, new in moves.items():
        if pattern.lstrip("/") in (old, os.path.basename(old)):
            votes[new if "/" in new or "/" not in pattern else f"/{new}"] += 1
            continue
        root = roots[0].rstrip("/")
        # A folder was renamed, or the files got another suffix, or both.
        (stem, suffix), (new_stem, new_suffix) = os.path.splitext(old), os.path.splitext(new)
        rest = stem[len(root) :]
        candidate = pattern
        if root and len(roots) == 1 and new_stem.endswith(rest):
            candidate = pattern.replace(root, new_stem.removesuffix(rest), 1)
        if suffix and pattern.endswith(suffix):
            candidate = candidate.removesuffix(suffix) + new_suffix
        if "/" in pattern and "/" not in candidate:
            candidate = f"/{candidate}"
        if matches(candidate, new):
            votes[candidate] += 1
    best = votes.most_common(1)
    return best[0][0] if best and 2 * best[0][1] > len(moves) else None
