"""`together`: a change in the scope must change one of these files too."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hardwon import InputError
from hardwon.plugin import Change, FileChange, Workspace, matches
from hardwon_plugins.guards.kind_registry import file_patterns
from hardwon_plugins.guards.model import Breach, Guard, compile_pattern

name = "together"
keys = {"together": list, "when": str}
whole = True


def validate(guard: Guard) -> None:
    if not file_patterns(guard.value):
        raise InputError("it names no file; list the files that must change too")
    if "when" in guard.options:
        compile_pattern(guard.options["when"])


def check_change(guard: Guard, change: Change) -> Iterator[Breach]:
    """Yield one breach, at the first line that calls for the other file."""
    partners = file_patterns(guard.value)
    paths = {path for file in change.files for path in (file.path, file.old_path) if path}
    if any(matches(pattern, path) for pattern in partners for path in paths):
        return
    files = [file for file in change.files if guard.covers(file.path)]
    if found := next(_triggers(guard, files), None):
        # A past commit could not change a file that did not exist yet. A folder may be empty.
        if not any("*" in each or change.is_committed(each) for each in partners):
            return
        message = f"{found.message}, so {' or '.join(partners)} must change with it"
        yield found._replace(message=message)


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    """An example is a changed line."""
    return any(_triggers(guard, [FileChange("example", "", lambda: ("", example))]))


class _Edit(NamedTuple):
    """A line that was added (`sign` is 1) or removed (-1). `code` is what it is compared by."""

    sign: int
    code: str
    breach: Breach


def _triggers(guard: Guard, files: list[FileChange]) -> Iterator[Breach]:
    """Yield each change that counts. Moves, layout and comments do not."""
    if "when" in guard.options:  # A line that `when` looks for may move to another file.
        yield from _not_moved([edit for file in files for edit in _edits(guard, file)])
        return
    for file in files:
        if file.before == file.after:  # A binary file, or a rename.
            if not (file.after or "unless" in guard.options):
                yield Breach("this changed", file.path)
        elif not _is_cosmetic(file):
            yield from _not_moved(list(_edits(guard, file)))


def _not_moved(edits: list[_Edit]) -> Iterator[Breach]:
    net = Counter[str]()
    for edit in edits:
        net[edit.code] += edit.sign
    return (edit.breach for edit in edits if net[edit.code] * edit.sign > 0)


def _edits(guard: Guard, file: FileChange) -> Iterator[_Edit]:
    from hardwon_plugins.anchors.spans import SourceLines

    sources = {-1: SourceLines(file.old_path, file.before), 1: SourceLines(file.path, file.after)}
    for removed, added in file.hunks:
        # A removed line has no number in the new file, so it is reported where its hunk is.
        place = added[0].number if added else min(removed[0].number, file.after.count("\n"))
        for sign, (number, text) in [*((1, x) for x in added), *((-1, x) for x in removed)]:
            wanted = "when" not in guard.options or guard.find("when", text)
            if not (text.strip() and wanted) or guard.excuses(text):
                continue
            code = sources[sign].without_comments(number) if "when" in guard.options else text
            if code != text and not guard.find("when", code):
                code = text  # It is the comment that `when` looks for.
            what, line = ("changed", number) if sign > 0 else ("was removed", place)
            yield _Edit(sign, _squeezed(code), Breach(f"this {what}", file.path, line, text))


def _squeezed(line: str) -> str:
    return "".join(line.split())


def _is_cosmetic(file: FileChange) -> bool:
    """Return whether only comments and layout changed."""
    from hardwon_plugins.anchors.spans import SourceLines

    old, new = SourceLines(file.old_path, file.before), SourceLines(file.path, file.after)
    return all(
        _squeezed("".join(old.without_comments(line.number) for line in hunk.removed))
        == _squeezed("".join(new.without_comments(line.number) for line in hunk.added))
        for hunk in file.hunks
    )
