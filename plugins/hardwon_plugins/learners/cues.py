"""Proposing a cue for a lesson whose text names the call that was misused."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from posixpath import splitext

from hardwon import Record
from hardwon.kernel import is_generic
from hardwon.plugin import Workspace, areas_of, is_source

_MAX_CALLS = 3
_MAX_TEXT = 20_000
# A call is too common to be a cue if more files than both of these make it.
_FEW_FILES, _SMALL_SHARE = 15, 0.03
_TESTS = ("*{_,.}{test,spec}.*", "test_*", "{,*/}{test,tests,__tests__}/*")

_CALL = re.compile(
    r"(?<!\w)(?:(\w*)(\.))?([A-Za-z_]\w{2,60})\((?:\)|(?=[^`\n]{0,120}\)`))", re.ASCII
)
# A warning reaches to the end of its clause, or to the remedy.
_WARNING = re.compile(
    r"(?i)(?:\b(?:never|not|avoid|instead of|rather than|no longer|stop|ban|replace)|n't)\b"
    r"((?:(?![.,;:]\s|\b(?:with|without|but|unless|forget|omit)\b).){0,120})"
)
_EVERYDAY = frozenset(
    ("call", "close", "init", "int", "len", "load", "main", "map", "open", "print", "read", "str")
)


def calls_in(text: str) -> Iterator[str]:
    """Yield a pattern for each call that is written as `name()`, or with arguments as code."""
    for owner, dot, name in _CALL.findall(text[:_MAX_TEXT]):
        if not (is_generic(name.lower()) or name in _EVERYDAY):
            yield rf"\.{name}\(" if dot else rf"\b{name}\("
        elif owner:
            yield rf"\b{owner}\.{name}\("


def calls_warned_of(text: str) -> Iterator[str]:
    """Yield a pattern for each call that follows words such as "never" or "instead of"."""
    return calls_in("\n".join(_WARNING.findall(text[:_MAX_TEXT])))


def cue_of(calls: Iterable[str]) -> str:
    return "|".join(list(dict.fromkeys(calls))[:_MAX_CALLS])


def with_cue(record: Record, calls: Iterable[str], workspace: Workspace) -> Record:
    """Give a lesson a cue for those of the calls that are rare, in all code of their language.

    The language is that of the source files that make the call, or else of those in the scope.
    Tests show how ordinary a call is, but the cue leaves them alone.
    """
    found, named = dict[str, str](), _languages(record.files)
    for call in list(dict.fromkeys(calls))[: 2 * _MAX_CALLS]:
        search = ("grep", "-IFlz", "--untracked", "-e", re.sub(r"\\b?", "", call))
        only = ("--", *(f"*{language}" for language in named))
        paths = workspace.git("--no-literal-pathspecs", *search, *only, check=False).split("\0")
        users = _languages(paths)
        if language := max(named or users, key=lambda each: (users[each], named[each]), default=""):
            callers = sum(path.endswith(language) for path in paths)
            common = callers > _FEW_FILES and callers > _SMALL_SHARE * sum(
                file.endswith(language) for file in workspace.files()
            )
            found |= {} if common else {call: f"*{language}"}
    if not found:
        return record
    files = tuple(dict.fromkeys([*record.files, *list(found.values())[:_MAX_CALLS]]))
    return replace(record, files=files, guards=({"cue": cue_of(found), "exclude": list(_TESTS)},))


def _languages(files: Iterable[str]) -> Counter[str]:
    """Count the extensions of the files that are code."""
    extensions = (splitext(file)[1] for file in files if is_source(file.lstrip("/")))
    return Counter(each for each in extensions if areas_of(f"x{each}") == ["source"])
