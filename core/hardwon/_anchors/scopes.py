"""File patterns that have lost their files, and where those went."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable

from hardwon._anchors.findings import Finding
from hardwon._anchors.working_tree import WorkingTree
from hardwon._model.matching import ancestors, matches, pattern_roots


def judge_scope(
    pattern: str, tree: WorkingTree, once_matched: Callable[[], bool]
) -> tuple[Finding, list[str]]:
    """A pattern's finding, and the paths that it rests on."""
    roots = sorted(pattern_roots(pattern))
    below = tuple(roots)
    if file := next((f for f in tree.files if f.startswith(below) and matches(pattern, f)), None):
        return Finding(pattern), [file]
    watched = sorted({folder for root in roots for folder in ancestors(root)})
    if any(tree.out_of_sight(root or pattern.lstrip("/")) for root in roots):
        return Finding(pattern), watched
    if not once_matched():
        return Finding(
            pattern, note="it matches no file, and git knows of none that it did"
        ), watched
    history, top = tree.history(roots), str(tree.workspace.root)
    followed = ((old, history.follow(old, top)) for old in history.renames if matches(pattern, old))
    moves = {old: new for old, new in followed if new}
    if now := _renamed(pattern, roots, moves):
        return Finding(pattern, "moved", now), [*watched, next(iter(moves.values()))]
    note = "; ".join(
        ["it no longer matches any file", *(f"{a} is now {b}" for a, b in moves.items())][:4]
    )
    return Finding(pattern, "gone", note=note), watched


def _renamed(pattern: str, roots: list[str], moves: dict[str, str]) -> str | None:
    """The pattern that covers most of the moved files as this one did, if there is one."""
    proposals: Counter[str] = Counter()
    for old, new in moves.items():
        if pattern.lstrip("/") in (old, os.path.basename(old)):
            proposals[new if "/" in new or "/" not in pattern else f"/{new}"] += 1
            continue
        root = roots[0].rstrip("/")
        # A folder was renamed, or the files got another suffix, or both.
        (stem, suffix), (new_stem, new_suffix) = os.path.splitext(old), os.path.splitext(new)
        rest = stem[len(root) :]
        proposal = pattern
        if root and len(roots) == 1 and new_stem.endswith(rest):
            proposal = pattern.replace(root, new_stem.removesuffix(rest), 1)
        if suffix and pattern.endswith(suffix):
            proposal = proposal.removesuffix(suffix) + new_suffix
        if "/" in pattern and "/" not in proposal:
            proposal = f"/{proposal}"
        if matches(proposal, new):
            proposals[proposal] += 1
    best = proposals.most_common(1)
    return best[0][0] if best and 2 * best[0][1] > len(moves) else None
