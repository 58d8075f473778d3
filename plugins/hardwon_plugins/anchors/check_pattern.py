"""Checking whether a file pattern still matches any file, and where its files moved."""

import os
from collections import Counter
from collections.abc import Callable

from hardwon.kernel import ancestors
from hardwon.plugin import matches, pattern_roots
from hardwon_plugins.anchors.findings import Finding
from hardwon_plugins.anchors.working_tree import WorkingTree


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
