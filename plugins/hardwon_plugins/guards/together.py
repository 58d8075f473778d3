"""`together`: a change in the scope must change one of these files too."""

from collections import Counter
from collections.abc import Iterator, Mapping

from hardwon import InputError
from hardwon.plugin import (
    Breach,
    Change,
    FileChange,
    Guard,
    Workspace,
    compile_pattern,
    file_patterns,
    matches,
)

name = "together"
keys: Mapping[str, type] = {"together": list, "when": str}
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
    for file in (file for file in change.files if guard.covers(file.path)):
        if found := next(_triggers(guard, file), None):
            message = f"this changed, so {' or '.join(partners)} must change with it"
            yield Breach(message, file.path, *found)
            return


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    """An example is a changed line."""
    return any(_triggers(guard, FileChange("example", "", lambda: ("", example))))


def _triggers(guard: Guard, file: FileChange) -> Iterator[tuple[int, str]]:
    """Yield the place and text of each changed line that counts. Moves and layout do not."""
    if file.before == file.after:  # A binary file, or a rename.
        if not (file.after or {"when", "unless"} & guard.options.keys()):
            yield 0, ""
        return
    if "when" not in guard.options and _is_cosmetic(file):
        return
    net = Counter(_squeezed(line.text) for line in file.added)
    net.subtract(_squeezed(line.text) for line in file.removed)
    for hunk in file.hunks:
        # A removed line has no number in the new file, so it is reported where its hunk is.
        place = (
            hunk.added[0].number
            if hunk.added
            else min(hunk.removed[0].number, file.after.count("\n"))
        )
        for number, text in [*hunk.added, *((place, line.text) for line in hunk.removed)]:
            wanted = "when" not in guard.options or guard.find("when", text)
            if text.strip() and net[_squeezed(text)] and wanted and not guard.excuses(text):
                yield number, text


def _squeezed(line: str) -> str:
    return "".join(line.split())


def _is_cosmetic(file: FileChange) -> bool:
    """Return whether only comments and layout changed."""
    from hardwon.plugin import SourceLines

    old, new = SourceLines(file.old_path, file.before), SourceLines(file.path, file.after)
    return all(
        _squeezed("".join(old.without_comments(line.number) for line in hunk.removed))
        == _squeezed("".join(new.without_comments(line.number) for line in hunk.added))
        for hunk in file.hunks
    )
