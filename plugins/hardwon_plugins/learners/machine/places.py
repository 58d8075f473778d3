"""From the paths of the machine that ran a tool to the paths of the repository."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from hardwon import InputError
from hardwon.plugin import Signal, printable, read_text, redact
from hardwon_plugins.learners.machine.lessons import MAX_ANCHORS, MAX_FILES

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
_PERSONAL = re.compile(r"[A-Za-z]:/|/(?:(?:home|Users)/[^/]+|root)/")
_TOP_FOLDER = re.compile(r"/((?:src|lib|app|packages|pkg|cmd|internal|tests?|__tests__|spec)/.*)")
_ABSOLUTE = re.compile(
    r"(?<![\w.:/\\~<>*-])(?:file:/{0,3}(?=/|[A-Za-z]:))?"
    r"(/?[A-Za-z]:[\\/]{1,2}(?:[\w.@+~$ -]{1,80}+[\\/]{1,2})*+[\w.@+~$-]*+"
    r"|(?:/[\w.@+~$-]++){2,}+)"
)
_SYMBOL_FILES = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|c|h|cc|cpp|hpp|cs|rb)$")


class Place(NamedTuple):
    """A spot that a tool named."""

    path: str
    line: int | None = None
    symbol: str = ""
    end: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Places:
    """The repository, as one input's paths refer to it."""

    def __init__(self, signal: Signal) -> None:
        self._signal = signal
        self._texts: dict[str, str] = {}
        self._redacted: set[str] = set()

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._signal.repository_files:
            files[posixpath.basename(file)].append(file)
        return dict(files)

    def named(self, name: str) -> list[str]:
        """The repository's files that have this name, in any folder."""
        return self._by_name.get(name, [])

    def has(self, file: str) -> bool:
        return file in self.named(posixpath.basename(file))

    def find(self, path: str) -> str | None:
        """The repository's file that `path` means, if it has one."""
        path = _slashed(path)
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
        found = self._signal.workspace.locate(path, self.named(posixpath.basename(path)))
        # `old/index.js` is not the `index.js` at the root.
        doubtful = found and "/" not in found and "/" in path and not _is_absolute(path)
        return self._ending_in(path) if doubtful else found

    def _ending_in(self, end: str) -> str | None:
        found = [f for f in self.named(posixpath.basename(end)) if f"/{f}".endswith(f"/{end}")]
        return found[0] if len(found) == 1 else None

    def path(self, path: str) -> str | None:
        """Like `find`, with a guess for a file that the repository lacks. None for a library's."""
        if found := self.find(path):
            return found
        path = _slashed(path)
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
        """The repository's files that a text names."""
        words = (word.rstrip(".") for word in re.findall(r"[\w./\\@-]++", text[:20_000]))
        named = (self.find(word) for word in dict.fromkeys(words) if re.search(r"\w\.\w", word))
        return list(dict.fromkeys(filter(None, named)))

    def changed_by(self, commit: str) -> list[str]:
        """The files that a commit changed, if the repository has that commit."""
        if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
            return []
        asked = ("diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit)
        names = self._signal.workspace.git(*asked, check=False).split("\0")
        return [name for name in names if self.has(name)]

    def clean(self, text: str) -> str:
        """`text` without escape codes, secrets or machine paths. Call it before cutting text."""
        text, kinds = redact(printable(text))
        for kind in sorted(set(kinds) - self._redacted):
            self._signal.warn(f"{self._signal.name}: redacted {kind}")
        self._redacted.update(kinds)
        return _ABSOLUTE.sub(self._rewritten, text)

    def _rewritten(self, match: re.Match[str]) -> str:
        given = match[1].rstrip(".")
        path, stop = _slashed(given), match[1][len(given) :]
        if "." in posixpath.basename(path) and (found := self.find(path)):
            return found + stop
        if dependency := _DEPENDENCY.search(path):
            return dependency[1] + stop
        if _TEMPORARY.match(path) and not _TOP_FOLDER.search(path):
            return f"<tmp>/{posixpath.basename(path)}{stop}"
        if checkout := _CHECKOUT.match(path if "." in posixpath.basename(path) else f"{path}/"):
            # `/a/b/c` and `/builds/1/logs/x` are as likely to be routes.
            if "." in path or not path.startswith(("/a/", "/app/", "/builds/", "/workspace/")):
                return (path[checkout.end() :] or ".") + stop
        elif _PERSONAL.match(path) or _TEMPORARY.match(path):
            return (self.path(path) or posixpath.basename(path)) + stop
        return match[0]

    def patterns(self, files: Iterable[str]) -> tuple[str, ...]:
        """Files as a record's scope, where a bare name would match in every folder."""
        unique = list(dict.fromkeys(file for file in files if 0 < len(file) < 500))[:MAX_FILES]
        return tuple(f"/{f}" if len(self.named(f)) > 1 and self.has(f) else f for f in unique)

    def anchors(self, places: Iterable[Place]) -> tuple[str, ...]:
        """Anchors for the first of the places that exist in the repository."""
        found: dict[str, None] = {}
        for place in places:
            if len(found) < MAX_ANCHORS and (anchor := self._anchor(place)):
                found[anchor] = None
        return tuple(found)

    def _anchor(self, place: Place) -> str | None:
        text = self.text(place.path)
        words = place.symbol.split(".")
        defined = all(word.isidentifier() and re.search(rf"\b{word}\b", text) for word in words)
        if defined and _SYMBOL_FILES.search(place.path):
            return f"{place.path}::{place.symbol}"
        lines = text.splitlines()
        if not place.line or place.line > len(lines):
            return None
        end = min(max(place.end or 0, place.line), len(lines))
        if not "".join(lines[place.line - 1 : end]).strip():
            return None
        return f"{place.path}:{place.line}" + (f"-{end}" if end > place.line else "")

    def text(self, file: str) -> str:
        """What a file of the repository holds. Empty if it is missing, huge or binary."""
        if file not in self._texts:
            self._texts[file] = ""
            path = self._signal.workspace.root / file
            if self.has(file) and self._signal.workspace.contains(path):
                with contextlib.suppress(InputError):
                    self._texts[file] = read_text(path)
        return self._texts[file]


def _slashed(path: str) -> str:
    path = posixpath.normpath(re.sub(r"[\\/]+", "/", path.strip()))
    return re.sub(r"^(?:/(?=[A-Za-z]:/)|(?:\.\./)+)", "", path)


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"
