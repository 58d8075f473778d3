"""Map paths from the machine that ran a tool to paths in the repository."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from hardwon import InputError
from hardwon.plugin import Signal, one_line, printable, read_text, redact, shorten
from hardwon_plugins.learners.tool_output.lessons import MAX_ANCHORS, MAX_FILES

# Where CI services and container images put the checkout.
_CHECKOUT = re.compile(
    r"""(?:[A-Z]:)?(?:
        /(?:home|Users)/runner/work/[^/]+/[^/]+ | /(?:__w|a)/[^/]+/[^/]+    # GitHub, Azure
      | (?:/[^/]+){0,6}?/_work/[^/]+/[^/]+ | /home/vsts/work/\d+/s
      | (?:/[^/]+){0,6}?/buildkite(?:-agent)?/builds/[^/]+/[^/]+/[^/]+
      | /builds/[^/]+/[^/]+ | /(?:home|Users)/travis/build/[^/]+/[^/]+       # GitLab, Travis
      | /(?:home/circleci|root)/(?:project|repo) | /opt/atlassian/pipelines/agent/build
      | /var/(?:lib/jenkins|jenkins_home)/workspace(?:/(?!(?:src|tests?)/)[^/]+(?=/))?
      | /codebuild/output/[^/]+/src | /drone/src | /(?:github/)?workspace | /(?:usr/src/)?app
    )/""",
    re.VERBOSE | re.IGNORECASE,
)
_DEPENDENCY = re.compile(
    r"(?:^|/)((?:(?:site|dist)-packages|node_modules|vendor|gems|\.cargo/registry|pkg/mod|\.m2"
    r"|rustc/[0-9a-f]{8,}|lib/(?:python|ruby)[\d.t]*|hostedtoolcache|go/src/(?:runtime|testing)"
    r")/.*|^internal/.*\.js$)"
)
_SYSTEM = re.compile(r"/(?:usr|lib|lib64|bin|etc|Library|System|Applications)/|\w:/Program Files")
_TEMPORARY = re.compile(r"/(?:private/)?(?:tmp|var/tmp|var/folders)/|.*?/(?:Local/Temp|_temp)/")
_HOME_OR_DRIVE = re.compile(r"[A-Za-z]:/|/(?:(?:home|Users)/[^/]+|root)/")
_TOP_FOLDER = re.compile(r"/((?:src|lib|app|packages|pkg|cmd|internal|tests?|__tests__|spec)/.*)")
_ABSOLUTE = re.compile(
    r"(?<![\w.:/\\~<>*-])(?:file:/{0,3}(?=/|[A-Za-z]:))?"
    r"(/?[A-Za-z]:[\\/]{1,2}(?:[\w.@+~$ -]{1,80}+[\\/]{1,2})*+[\w.@+~$-]*+"
    r"|(?:/[\w.@+~$-]++){2,}+)"
)
_SYMBOL_FILES = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|c|h|cc|cpp|hpp|cs|rb)$")


class Location(NamedTuple):
    """A file, with the line range or symbol in it that a tool reported."""

    path: str
    line: int | None = None
    symbol: str = ""
    end: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class RepoView:
    """Resolves the paths in one input against the repository, and sanitizes its text."""

    def __init__(self, signal: Signal) -> None:
        self._signal = signal
        self.read = cache(self._read)
        self._redacted: set[str] = set()

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._signal.repository_files:
            files[posixpath.basename(file)].append(file)
        return dict(files)

    def files_named(self, name: str) -> list[str]:
        """Return the repository's files that have this name, in any folder."""
        return self._by_name.get(name, [])

    def has(self, file: str) -> bool:
        return file in self.files_named(posixpath.basename(file))

    def find(self, path: str) -> str | None:
        """Return the repository file that `path` refers to, or None."""
        path = _normalize(path)
        if self.has(path):
            return path
        root = f"{self._signal.workspace.root.as_posix()}/"
        if path.startswith(root) and self.has(path.removeprefix(root)):
            return path.removeprefix(root)
        if dependency := _DEPENDENCY.search(path):
            # A project's tests often run against an installed copy of it.
            installed = dependency[1].partition("-packages/")[2]
            return self._ending_in(installed) if "/" in installed else None
        checkout = _CHECKOUT.match(path)
        path = path[checkout.end() :] if checkout else path
        if _SYSTEM.match(path):
            return None
        found = self._signal.workspace.locate(path, self.files_named(posixpath.basename(path)))
        # `old/index.js` is not the `index.js` at the root.
        doubtful = found and "/" not in found and "/" in path and not _is_absolute(path)
        return self._ending_in(path) if doubtful else found

    def _ending_in(self, end: str) -> str | None:
        files = self.files_named(posixpath.basename(end))
        found = [file for file in files if f"/{file}".endswith(f"/{end}")]
        return found[0] if len(found) == 1 else None

    def guess(self, path: str) -> str | None:
        """Like `find`, but guess the path of a missing file. Return None for a library's file."""
        if found := self.find(path):
            return found
        path = _normalize(path)
        checkout = _CHECKOUT.match(path)
        if _DEPENDENCY.search(path) or path.startswith("<") or not re.search(r"\w", path):
            return None
        if checkout:
            return path[checkout.end() :] or None
        if _SYSTEM.match(path):
            return None
        if not _is_absolute(path):
            return path
        top = _TOP_FOLDER.search(path)
        return top[1] if top else posixpath.basename(path)

    def mentioned(self, text: str) -> list[str]:
        """Return the repository files that the text mentions."""
        words = (word.rstrip(".") for word in re.findall(r"[\w./\\@-]++", text[:20_000]))
        files = (self.find(word) for word in dict.fromkeys(words) if re.search(r"\w\.\w", word))
        return list(dict.fromkeys(filter(None, files)))

    def changed_by(self, commit: str) -> list[str]:
        """Return the files that a commit changed, or none if the commit is unknown."""
        if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
            return []
        arguments = ("diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit)
        names = self._signal.workspace.git(*arguments, check=False).split("\0")
        return [name for name in names if self.has(name)]

    def sanitize(self, text: str) -> str:
        """Remove escape codes, secrets and machine paths. Call this before shortening text."""
        text, kinds = redact(printable(text), whole_queries=True)
        for kind in sorted(set(kinds) - self._redacted):
            self._signal.warn(f"{self._signal.name}: redacted {kind}")
        self._redacted.update(kinds)
        return _ABSOLUTE.sub(self._rewrite_path, text)

    def line(self, text: str, length: int) -> str:
        """Return the text sanitized, in one line of at most `length` characters."""
        return shorten(one_line(self.sanitize(text)), length)

    def _rewrite_path(self, match: re.Match[str]) -> str:
        given = match[1].rstrip(".")
        path, full_stop = _normalize(given), match[1][len(given) :]
        if "." in posixpath.basename(path) and (found := self.find(path)):
            return found + full_stop
        if dependency := _DEPENDENCY.search(path):
            return dependency[1] + full_stop
        if _TEMPORARY.match(path) and not _TOP_FOLDER.search(path):
            return f"<tmp>/{posixpath.basename(path)}{full_stop}"
        if checkout := _CHECKOUT.match(path if "." in posixpath.basename(path) else f"{path}/"):
            # `/a/b/c` and `/builds/1/logs/x` are as likely to be routes.
            if "." in path or not path.startswith(("/a/", "/app/", "/builds/", "/workspace/")):
                return (path[checkout.end() :] or ".") + full_stop
        elif _HOME_OR_DRIVE.match(path) or _TEMPORARY.match(path):
            return (self.guess(path) or posixpath.basename(path)) + full_stop
        return match[0]

    def patterns(self, files: Iterable[str]) -> tuple[str, ...]:
        """Return the files as a record's patterns. An ambiguous bare name gets a leading `/`."""
        unique = list(dict.fromkeys(file for file in files if 0 < len(file) < 500))[:MAX_FILES]
        return tuple(f"/{f}" if len(self.files_named(f)) > 1 and self.has(f) else f for f in unique)

    def anchors(self, locations: Iterable[Location]) -> tuple[str, ...]:
        """Return anchors for the first few locations that exist in the repository."""
        found: dict[str, None] = {}
        for location in locations:
            if len(found) < MAX_ANCHORS and (anchor := self._anchor(location)):
                found[anchor] = None
        return tuple(found)

    def _anchor(self, location: Location) -> str | None:
        text = self.read(location.path)
        words = location.symbol.split(".")
        defined = all(word.isidentifier() and re.search(rf"\b{word}\b", text) for word in words)
        if defined and _SYMBOL_FILES.search(location.path):
            return f"{location.path}::{location.symbol}"
        lines = text.splitlines()
        if not location.line or location.line > len(lines):
            return None
        end = min(max(location.end or 0, location.line), len(lines))
        if not "".join(lines[location.line - 1 : end]).strip():
            return None
        return f"{location.path}:{location.line}" + (f"-{end}" if end > location.line else "")

    def _read(self, file: str) -> str:
        """Return the text of a repository file, or "" if it is missing, too large or binary."""
        try:
            return read_text(self._signal.workspace.require_inside(file)) if self.has(file) else ""
        except InputError:
            return ""


def _normalize(path: str) -> str:
    path = posixpath.normpath(re.sub(r"[\\/]+", "/", path.strip()))
    return re.sub(r"^(?:/(?=[A-Za-z]:/)|(?:\.\./)+)", "", path)


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"
