"""Finding a fix in today's code."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import PurePath

from hardwon import HardwonError
from hardwon.plugin import Workspace, declares_kubernetes_secret, read_text
from hardwon_plugins.leads.sources.patches import PatchedFile, role_of
from hardwon_plugins.twins.code import Code

_MIN_LINE = 12  # A shorter line, such as `return x`, could be anywhere.
_LINES_AROUND = 14


class PresentCode:
    """Reads the working tree's files, and keeps the lines of those that fixes changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.files = set(workspace.files())
        self._stripped = cache(lambda path: [*map(str.strip, self._read(path))])
        self._held = cache(lambda path: {*map(str.strip, self._read(path))})

    def is_safe_to_show(self, path: str) -> bool:
        """Return whether a YAML file exists, and is no Kubernetes Secret. A hunk may not tell."""
        return path in self.files and not any(map(declares_kubernetes_secret, self._held(path)))

    def surviving(self, files: Sequence[PatchedFile], paths: Mapping[str, str]) -> float:
        """Return the share of a commit's new source lines that are still there."""
        found = [
            file.path in paths and line in self._held(paths[file.path])
            for file in files
            if file.role == "source"
            for line in distinctive(file.lines("+"))
        ]
        return sum(found) / len(found) if found else 0.5  # A fix that only deletes tells nothing.

    def files_with(self, lines: set[str], like: Collection[str]) -> Counter[str]:
        """Count the source files that hold each line, among those with a suffix found in `like`."""
        suffixes = {PurePath(path).suffix for path in like}
        found = Counter[str]()
        for path in self.files if lines else ():
            if PurePath(path).suffix in suffixes and role_of(path) == "source":
                held = self._held(path) if path in like else {*map(str.strip, self._read(path))}
                found.update(lines & held)
        return found

    def function(self, path: str, hunk: Sequence[str]) -> tuple[str, int, list[str]] | None:
        """Return the file, first line's number and lines of the code that a hunk changed.

        Of a long function, only the line with its name and the part near the change are returned.
        """
        if (found := self._locate(path, hunk)) is None:
            return None
        path, middle = found
        lines = self._read(path)
        name, whole = Code(path, "\n".join(lines)).function_at(middle + 1)
        start, end = (whole.start - 1, whole.stop - 1) if whole else (0, len(lines))
        first, end = max(middle - _LINES_AROUND, start), min(middle + _LINES_AROUND + 1, end)
        signature = next((line for line in lines[start:first] if name and name in line), "")
        heading = [signature, "…"] if signature else []
        return path, first + 1, [*heading, *lines[first:end]]

    def _locate(self, path: str, hunk: Sequence[str]) -> tuple[str, int] | None:
        """Find a line that the hunk added, in its file or where it moved to, or else one beside."""
        added, beside = (distinctive([x[1:] for x in hunk if x[0] == sign]) for sign in "+ ")
        stripped = self._stripped(path)
        if not any(line in stripped for line in added) and (moved := self._moved(added)):
            return moved
        # A line may stand twice, so the place that has the most of the hunk around it wins.
        wanted = {*added, *beside}
        if not (places := [n for n, line in enumerate(stripped) if line in wanted]):
            return None
        near = {n: {stripped[m] for m in places if abs(m - n) < len(hunk)} for n in places}
        best = max(places, key=lambda n: (len(near[n]), stripped[n] in added))
        return (path, best) if len(near[best]) > 1 or stripped.count(stripped[best]) == 1 else None

    def _moved(self, added: Sequence[str]) -> tuple[str, int] | None:
        for line in sorted(added, key=len)[-1:]:
            listed = self._workspace.git("grep", "-lzIF", "-e", line, check=False).split("\0")
            paths = [path for path in listed if path and role_of(path) == "source"]
            if len(paths) == 1 and line in self._stripped(paths[0]):
                return paths[0], self._stripped(paths[0]).index(line)
        return None

    def _read(self, path: str) -> list[str]:
        try:
            return read_text(self._workspace.require_inside(path)).split("\n")
        except HardwonError:
            return []


def distinctive(lines: Sequence[str]) -> list[str]:
    return [text for line in lines if len(text := line.strip()) >= _MIN_LINE]
