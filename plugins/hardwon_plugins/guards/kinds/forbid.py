"""`forbid`: a regular expression that added code must not match."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from hardwon import InputError
from hardwon.plugin import Change, FileChange, Workspace, shorten
from hardwon_plugins.guards.model import Breach, Guard, compile_pattern

if TYPE_CHECKING:
    from hardwon_plugins.anchors.spans import SourceLines

name = "forbid"
keys: Mapping[str, type] = {"forbid": str, "strings": bool, "instead": str}
miss_hint = "Comments and strings count only with `strings: true`"

# A pattern with one of these can match a line alone, and yet not match it among other lines.
_DEPENDS_ON_NEIGHBOURS = ("(?!", "(?<!", r"\A", r"\Z", r"\z")
_MAX_FINDINGS_PER_FILE = 100
_MAX_MATCHES_PER_HUNK = 1000


def validate(guard: Guard) -> None:
    if compile_pattern(guard.value).search("", timeout=1):
        raise InputError("its pattern matches an empty line, so it would match all; narrow it")


def check_change(guard: Guard, change: Change) -> Iterator[Breach]:
    """Yield each added line that brings in a match, and was not moved or reformatted."""
    files = [_File(guard, file) for file in change.files if _in_scope(guard, file)]
    if not any(file.suspects for file in files):
        return
    removed = _RemovedCode(files)
    advice = f"; instead: {guard.options['instead']}" if "instead" in guard.options else ""
    message = f"this line matches the forbidden pattern `{shorten(guard.value, 120)}`{advice}"
    for file in files:
        for number in file.new_matches(removed)[:_MAX_FINDINGS_PER_FILE]:
            yield Breach(message, file.change.path, number, file.new.lines[number - 1])


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    """Try the example as a new file in the language that is most common in the guard's scope."""
    paths = [path for path in workspace.files() if guard.covers(path)] or guard.patterns
    suffixes = Counter(path.rpartition("/")[2].rpartition(".")[2] for path in paths)
    path = f"example.{max(suffixes, key=suffixes.__getitem__, default='')}"
    unscoped = Guard(name, {**guard.options, "exclude": ()})
    return any(check_change(unscoped, Change([FileChange(path, "", lambda: ("", example))])))


def _in_scope(guard: Guard, file: FileChange) -> bool:
    return guard.covers(file.path) or (
        file.old_path not in ("", file.path) and guard.covers(file.old_path)
    )


class _File:
    """One changed file, as one guard sees it."""

    def __init__(self, guard: Guard, change: FileChange) -> None:
        self._guard = guard
        if change.old_path not in ("", change.path):
            # A file that is renamed into the scope is new there. One that leaves it is gone.
            before = change.before if guard.covers(change.old_path) else ""
            after = change.after if guard.covers(change.path) else ""
            change = FileChange(change.path, change.old_path, lambda: (before, after))
        self.change = change

    @cached_property
    def new(self) -> "SourceLines":
        return _source(self.change.path, self.change.after)

    @cached_property
    def old(self) -> "SourceLines":
        return _source(self.change.old_path, self.change.before)

    @cached_property
    def suspects(self) -> list[int]:
        """The added lines that match, before the file is parsed. Most files have none."""
        guard, text = self._guard, self.change.after
        if _spans_lines(guard):
            spans = guard.find(name, text)[:1000]
            numbers = {line.number for line in self.change.added} if spans else set()
            found = ((text.count("\n", 0, a) + 1, text.count("\n", a, b - 1)) for a, b in spans)
            return [first for first, more in found if numbers & {*range(first, first + more + 1)}]
        matching = self._matching(self.change.gained)
        return [n for n, line in self.change.added if line in matching] if matching else []

    def _matching(self, lines: list[str]) -> set[str]:
        guard, pattern = self._guard, self._guard.value
        # A trailing comment hides the end of the code from `$`, so that is left for after parsing.
        if pattern.endswith("$") and not (pattern.endswith(r"\$") or guard.options.get("strings")):
            guard = Guard(name, {name: pattern[:-1] or "."}, seconds_left=guard.seconds_left)
        try:
            at_once = not any(mark in pattern for mark in _DEPENDS_ON_NEIGHBOURS)
            if at_once and not guard.find(name, "\n".join(lines)):
                return set()
            return {line for line in lines if guard.find(name, line)}
        finally:
            self._guard.seconds_left = guard.seconds_left

    def code(self, source: "SourceLines", number: int) -> str:
        if self._guard.options.get("strings"):
            return source.lines[number - 1]
        return source.without_comments(number)

    def new_matches(self, removed: "_RemovedCode") -> list[int]:
        """Return the added lines whose match is new."""
        found, suspects = [], set(self.suspects)
        for hunk in self.change.hunks if suspects else ():
            broken = (n for n, _ in hunk.added if n in suspects and self._breaks(self.new, n))
            # Parsing each line of a generated file would take long, and only a few are shown.
            lines = list(islice(broken, _MAX_MATCHES_PER_HUNK + len(hunk.removed)))
            if lines:
                # Editing a line that already matched does not bring a match in.
                had = sum(self._breaks(self.old, number) for number, _ in hunk.removed)
                fresh = [n for n in lines if not removed.take(self.code(self.new, n))]
                found += fresh[max(had - (len(lines) - len(fresh)), 0) :]
        return found

    @cached_property
    def removed_code(self) -> dict[int, str]:
        """The tokens of each removed line, except those that `unless` excused where they stood."""
        numbers = (n for n, _ in self.change.removed if not self._is_excused(self.old, n))
        return {number: _tokens(self.code(self.old, number)) for number in numbers}

    def was_shortened_to(self, wanted: str) -> bool:
        """Return whether these tokens are only what is left of lines that did not match."""
        holders = [(n, code) for n, code in self.removed_code.items() if wanted in code]
        if not holders or any(code == wanted or self._breaks(self.old, n) for n, code in holders):
            return False
        # A line that a formatter split is still there as a whole.
        added = _tokens(*(self.code(self.new, n) for n, _ in self.change.added))
        return not any(code in added for _, code in holders)

    def _breaks(self, source: "SourceLines", number: int) -> bool:
        guard, text = self._guard, self.code(source, number)
        if _spans_lines(guard):
            following = range(number + 1, min(number + 20, len(source.lines)) + 1)
            text = "\n".join([text, *(self.code(source, n) for n in following)])
        line_end = len(text.partition("\n")[0])
        spans = [span for span in guard.find(name, text) if span[0] <= line_end]
        if spans and not guard.options.get("strings"):
            kinds = source.kinds(number)
            spans = [(a, b) for a, b in spans if _holds_code(kinds[a:b], text[a:b])]
        return bool(spans) and not self._is_excused(source, number)

    def _is_excused(self, source: "SourceLines", number: int) -> bool:
        """Try `unless` on the line, and on the first line of each block that holds it."""
        if "unless" not in self._guard.options:
            return False
        indent = float("inf")
        for line in filter(str.strip, reversed(source.lines[max(number - 2000, 0) : number])):
            if (own := len(line) - len(line.lstrip())) < indent:
                if self._guard.excuses(line):
                    return True
                indent = own
        return False


class _RemovedCode:
    """The code that the change removes in the scope, without its layout, to recognise a move."""

    def __init__(self, files: list[_File]) -> None:
        self._files = files
        self._code: dict[_File, str] = {}

    def take(self, line: str) -> bool:
        """Return whether the line's code was removed somewhere. Each removal counts once."""
        wanted = _tokens(line)
        longest = max(wanted.split(), key=len, default="")
        for file in self._files if longest else ():
            if file not in self._code and longest in file.change.before:
                removed = file.change.removed
                if any(longest in text for _, text in removed):  # Only then is it worth parsing.
                    self._code[file] = " " + "".join(c[1:] for c in file.removed_code.values())
            if wanted in self._code.get(file, "") and not file.was_shortened_to(wanted):
                self._code[file] = self._code[file].replace(wanted, " \0 ", 1)
                return True
        return False


def _source(path: str, text: str) -> "SourceLines":
    from hardwon_plugins.anchors.spans import SourceLines

    return SourceLines(path, text)


def _spans_lines(guard: Guard) -> bool:
    return "(?s" in guard.value or r"\n" in re.sub(r"\\\\|\[\^[^]]*\]", "", guard.value)


def _holds_code(kinds: str, text: str) -> bool:
    """Return whether a match reaches outside a string. Indentation is not code."""
    return (
        any(kind == "c" and not char.isspace() for kind, char in zip(kinds, text, strict=False))
        or "s" not in kinds
    )


def _tokens(*lines: str) -> str:
    """Return code as words and signs between spaces, without what a formatter would change."""
    return " " + "".join(
        f"{token} " for line in lines for token in re.findall(r"""\w+|[^\s,;'"\\]""", line)
    )
