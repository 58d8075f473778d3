"""Check that a make target or a package script still exists."""

import contextlib
import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from hardwon import InputError
from hardwon.plugin import read_text
from hardwon_plugins.rule_files.past import MAIN_LINE, UNCOMMITTED, Past, Removal

_MANIFESTS = {
    "make-target": re.compile(r"(?:^|/)(?:GNUm|M|m)akefile(?:\.\w+)?$|\.(?:mk|make)$"),
    "package-script": re.compile(r"(?:^|/)package\.json$"),
}
_MAKE_RULE = re.compile(r"(?m)^([^\s:=#][^:=#\n]*)::?(?![:=])(.*(?:\n\t.*)*)")
_MAX_MANIFESTS = 100
_MAX_COMMITS = 20


class Tasks:
    """The targets or the scripts of the repository, now and in the past."""

    def __init__(self, past: Past, kind: str) -> None:
        self._past = past
        self._parse = _make_targets if kind == "make-target" else _package_scripts
        self._manifests = sorted(filter(_MANIFESTS[kind].search, [*past.files, *past.removed]))
        self._text = cache(self._read)

    def removal(self, name: str, folder: str, context: str) -> Removal | None:
        """Return how a name went from the manifests that a rule in `folder` can mean, if it did.

        Those are the manifests of that folder and above, and of any that the `context` names.
        """
        words = set(re.findall(r"[\w.-]*\w", context))
        meant = [path for path in self._manifests if self._is_meant(path, folder, words)]
        if any(self._offers(path, name) for path in meant):
            return None
        for commit, path in self._changes(name, meant[:_MAX_MANIFESTS]):
            before = self._parse(self._past.text_before(commit, path))
            if name in before:
                # An included makefile may be anywhere, and a whole package may have moved.
                elsewhere = [each for each in self._manifests if self._offers(each, name)]
                if any(not each.endswith(("akefile", ".json")) for each in elsewhere):
                    return None
                now = self._parse(self._text(path))
                same = (n for n in now.keys() - before.keys() if now[n] == before[name])
                moved = (
                    f"{name} in {each}"
                    for each in elsewhere
                    if name not in self._parse(self._past.text_before(commit, each))
                )
                return Removal(commit, min(same, default=None) or next(moved, None))
        return None

    def _is_meant(self, path: str, folder: str, words: set[str]) -> bool:
        home = posixpath.dirname(path)
        return not home or folder.startswith(f"{home}/") or posixpath.basename(home) in words

    def _offers(self, path: str, name: str) -> bool:
        text = self._text(path)
        if path.endswith(".json"):  # Any key will do: `pnpm NAME` also runs a dependency's program.
            return bool(re.search(rf'"{re.escape(name)}"\s*:', text))
        patterns = (re.sub(r"%|\$[({]\w+[)}]", "*", each) for each in self._parse(text))
        return any(each.strip("*") and fnmatchcase(name, each) for each in patterns)

    def _changes(self, name: str, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Yield each commit and manifest in which the name may have been removed, newest first."""
        yield from ((UNCOMMITTED, path) for path in paths)
        options = (f"-{_MAX_COMMITS}", "-G" + re.sub(r"[^\w:-]", ".", name), "--no-textconv")
        yield from self._past.log(*MAIN_LINE, *options, paths=paths) if paths else ()

    def _read(self, path: str) -> str:
        try:
            return read_text(self._past.workspace.require_inside(path))
        except InputError:  # It is gone, or outside a sparse checkout.
            return self._past.text_before(UNCOMMITTED, path) if path in self._past.files else ""


def _make_targets(text: str) -> dict[str, str]:
    """Map each target of a makefile to its prerequisites and recipe."""
    rules = _MAKE_RULE.findall(text.replace("\r\n", "\n").replace("\\\n", " "))
    return {name: recipe for names, recipe in rules for name in names.split()}


def _package_scripts(text: str) -> dict[str, str]:
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        return dict(json.loads(text.lstrip("\ufeff"))["scripts"])
    return {}
