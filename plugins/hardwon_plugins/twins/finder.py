"""Finding the twins of a change, a past commit or a lesson."""

import contextlib
import re
from collections.abc import Sequence
from functools import cache

from hardwon import GitError, NotFoundError, Record, UsageError, git
from hardwon.kernel import Kernel, commit_change, pending_change, printable_names, start_commit
from hardwon.plugin import Change, FileChange, Workspace
from hardwon_plugins import guards
from hardwon_plugins.twins.edits import Edit, edits_of
from hardwon_plugins.twins.excerpts import fix_excerpt, place_excerpt
from hardwon_plugins.twins.model import Twin, Twins
from hardwon_plugins.twins.search import lines_today, search
from hardwon_plugins.twins.tree import Tree, is_searched

_MAX_FILES = 30
_MAX_EDITS = 12
_HALF_SCORE = 10  # The search's score that is shown as 0.5.
_NO_EDIT = "There is no mistake to search for: only comments, layout or whole blocks changed."
_NO_SOURCE = "No source file changed; tests, docs, samples and generated files are not searched."
_TRY = "`hardwon leads` lists fixes to try."
_ONE_FIX = "name the commit of one fix"


def find_twins(
    kernel: Kernel, commit: str | None, diff: bool | str, lesson: str | None, limit: int
) -> Twins:
    if (commit is not None) + bool(diff) + (lesson is not None) > 1:
        raise UsageError("give only one of a commit, --diff and --lesson")
    if limit < 1:
        raise UsageError("the limit must be at least 1")
    workspace = kernel.workspace
    if lesson is not None:
        return _twins_of_lesson(kernel, kernel.get(lesson), limit)
    if commit is not None:
        return twins_of_commit(workspace, _one_commit(kernel, commit), limit)
    if workspace.git_dir is None:
        raise GitError(f"{workspace.root} is not in a git repository; run `git init` first")
    base = diff if isinstance(diff, str) else None
    change = pending_change(workspace, start_commit(workspace, base), base)
    if not change.files:
        return Twins(reason=f"Nothing has changed; {_ONE_FIX}, or a base with --diff.")
    return twins_of_change(Tree(workspace), change, limit)


def _one_commit(kernel: Kernel, name: str) -> str:
    """Return the hash of a commit. Given a range or a lesson, say what to type instead."""
    try:
        return kernel.workspace.commit(name)
    except GitError as error:
        if ends := re.fullmatch(r"(.*?)\.{2,3}([^/].*)?", name):
            switch = "" if ends[2] in (None, "HEAD") else f"check out {ends[2]} and "
            remedy = f"{_ONE_FIX}, or {switch}run `hardwon twins --diff {ends[1] or 'HEAD'}`"
            raise UsageError(f'"{name}" is a range; {remedy}') from error
        with contextlib.suppress(NotFoundError):
            remedy = f"run `hardwon twins --lesson {kernel.get(name).id}`"
            raise UsageError(f'"{name}" is a lesson, not a commit; {remedy}') from error
        raise


def twins_of_commit(workspace: Workspace, commit: str, limit: int = 10, *, at: str = "") -> Twins:
    """Return a past fix's twins with their code, in the working tree or `at` another commit."""
    commit = workspace.commit(commit)
    if commit in git.shallow_boundary(workspace):
        return Twins(reason="This shallow clone lacks its parent; run `git fetch --deepen 1`.")
    if git.resolve(workspace, f"{commit}^2"):
        return Twins(reason=f"That commit is a merge; {_ONE_FIX}.")
    tree = Tree(workspace, at and workspace.commit(at))
    return twins_of_change(tree, commit_change(workspace, commit), limit)


def source_files(change: Change) -> list[FileChange]:
    return [file for file in change.files if is_searched(file.path)]


def twins_of_change(tree: Tree, change: Change, limit: int) -> Twins:
    files = source_files(change)
    if len(files) > _MAX_FILES:
        return Twins(reason=f"A change to {len(files):,} source files is not one fix; {_ONE_FIX}.")
    edits = edits_of(files)
    warnings = [file.problem.partition("; add it")[0] for file in files if file.problem]
    if not edits:
        reason = _NO_EDIT if files else _NO_SOURCE
        return Twins(reason=f"{reason} {_TRY}", warnings=warnings)
    today = tree.read({edit.path for edit in edits})
    kept = [lines_today(edit.after, today[edit.path], edit.new) for edit in edits if edit.new]
    if kept and not any(kept):
        warnings.append("the code that the fix wrote has since been changed, moved or removed")
    if (total := len(edits)) > (most := max(_MAX_EDITS, limit)):
        remedy = f"`--limit {total}` looks for all"
        warnings.append(f"only the {most} smallest of {total} edits were looked for; {remedy}")
        edits = sorted(edits, key=lambda edit: len(edit.old) + len(edit.new))[:most]
    twins = twins_of_edits(tree, edits, limit)
    reason = "" if twins else f"No other code looks like what was fixed. {_TRY}"
    return Twins(twins=twins, reason=reason, warnings=warnings)


def twins_of_edits(
    tree: Tree, edits: Sequence[Edit], limit: int, least_share: float = 0
) -> list[Twin]:
    twins, fix_of = [], cache(fix_excerpt)
    for worth, found in search(tree, edits, limit, least_share)[:limit]:
        place = printable_names(found.code.path), found.line, found.function.name or None
        code, fix = place_excerpt(found.code, found.line), fix_of(found.edit)
        score, sure = round(worth / (worth + _HALF_SCORE), 2), found.is_sure(len(edits))
        twins.append(Twin(*place, score, found.why(f"{code} {fix}"), code, fix, sure))
    return twins


def _twins_of_lesson(kernel: Kernel, lesson: Record, limit: int) -> Twins:
    warnings, twins = list[str](), dict[tuple[str, int], Twin]()
    tree, places = Tree(kernel.workspace), set[object]()
    for found in guards.todays_matches(kernel, lesson, warnings.append):
        if not (found.path and found.line):
            continue
        places.add(place := (found.path, found.line))
        code = tree.read([found.path])[found.path] if len(twins) < limit else None
        if code and place not in twins and found.line <= len(code.shown):
            is_cue = found.action == "remind"
            why = f"It matches the lesson's {'cue' if is_cue else f'`{found.kind}` guard'}."
            symbol = code.function_at(found.line).name or None
            excerpt = place_excerpt(code, found.line)
            twins[place] = Twin(*place, symbol, 0.5 if is_cue else 1.0, why, excerpt)
    if len(places) > limit:
        warnings.append(f"{len(places):,} places match; raise --limit to see all")
    reason = "Nothing in today's code matches the lesson's guards or cues."
    if not lesson.guards:
        reason = f"It has no guard or cue; add one with `hardwon guard {lesson.id} --cue RE`."
    return Twins(twins=list(twins.values()), reason="" if twins else reason, warnings=warnings)
