"""`match`: an ast-grep rule that added code must not match."""

import re
from collections.abc import Iterator

from hardwon import InputError
from hardwon.plugin import Change, FileChange, Workspace, shorten
from hardwon_plugins.guards.code_kind import CodeKind
from hardwon_plugins.guards.kinds import match_rule
from hardwon_plugins.guards.model import Breach, Guard
from hardwon_plugins.guards.pairing import Source, Span

# Each of ast-grep's languages, with the suffixes and other names that stand for it.
_NAMES = """
    bash sh zsh, c h, cpp cc cxx hpp hh hxx c++, csharp cs c#, css, dart, elixir ex exs, go golang,
    haskell hs, hcl tf, html htm, java, javascript js jsx mjs cjs, json, kotlin kt kts, lua, nix,
    php, python py pyi pyw, ruby rb rake gemspec, rust rs, scala, solidity sol, swift, tsx,
    typescript ts mts cts, yaml yml
"""
_LANGUAGES = {name: each.split()[0] for each in _NAMES.split(",") for name in each.split()}
# Files that hold code among markup, with its language. Only the scripts of components are parsed.
_COMPONENTS = dict.fromkeys(("vue", "svelte", "astro"), "typescript")
_TEMPLATES = {"erb": "ruby", "ejs": "javascript", "jsp": "java", "ipynb": "python"}
_MIXED = _COMPONENTS | _TEMPLATES | dict.fromkeys(("cshtml", "razor"), "csharp")
_SCRIPT = r"""(?ims)^[ \t]*<script\b(?:"[^"]*"|[^">])*+>(.*?)(?:</script|\Z)|\A---$(.*?)^---$"""


class Match(CodeKind):
    name = "match"
    keys = {"match": object, "constraints": dict, "utils": dict, "language": str, "instead": str}
    miss_hint = "An example is parsed as a whole file, in the main language of the scope"

    @classmethod
    def validate(cls, guard: Guard) -> None:
        match_rule.config_of(guard)
        _stated_language(guard)

    @classmethod
    def validate_in(cls, guard: Guard, workspace: Workspace) -> None:
        """Raise InputError unless the rule compiles for some file in the scope."""
        languages = cls.suffixes(guard, workspace)
        if not languages and any(map(guard.covers, workspace.files())):
            raise InputError(
                "ast-grep has the language of no file in its scope; use `forbid` or `require`"
            )
        first = _stated_language(guard) or next(iter(languages), "c")
        _search(guard, "an empty file", "", first, languages or _all(guard))

    @classmethod
    def reads(cls, guard: Guard, path: str) -> bool:
        return bool(_language(guard, path)) and super().reads(guard, path)

    @classmethod
    def suffixes(cls, guard: Guard, workspace: Workspace) -> list[str]:
        """Return the languages of the files that it reads. Each serves as a suffix too."""
        found = [_language(guard, each) for each in super().suffixes(guard, workspace)]
        return [*filter(None, found)] or [*filter(None, [_stated_language(guard)])]

    @classmethod
    def check_change(cls, guard: Guard, change: Change) -> Iterator[Breach]:
        yield from super().check_change(guard, change)
        for file in change.files:
            if _suffix(file.path) in _MIXED and cls.reads(guard, file.path):
                yield from _unparsed(guard, file)

    @classmethod
    def may_gain(cls, guard: Guard, file: FileChange) -> bool:
        needed = match_rule.needed_words(match_rule.config_of(guard)["rule"])
        return all(any(word in file.after for word in words) for words in needed)

    @classmethod
    def find(cls, guard: Guard, source: Source) -> Iterator[Span]:
        if language := _language(guard, source.path):
            code = _code(source.path, source.text)
            yield from _search(guard, source.path, code, language, _all(guard))

    @classmethod
    def describe(cls, guard: Guard) -> str:
        rule = match_rule.config_of(guard)["rule"]
        if set(rule) == {"pattern"} and isinstance(rule["pattern"], str):
            return f"this code matches the forbidden pattern `{shorten(rule['pattern'], 120)}`"
        return "this code matches the lesson's rule"


def _stated_language(guard: Guard) -> str | None:
    inner = guard.value.get("language") if isinstance(guard.value, dict) else None
    if (written := guard.options.get("language", inner)) is None:
        return None
    if (language := _LANGUAGES.get(str(written).strip().lower())) is None:
        known = ", ".join(dict.fromkeys(_LANGUAGES.values()))
        raise InputError(f'ast-grep has no language "{shorten(str(written), 20)}"; use {known}')
    return language


def _suffix(path: str) -> str:
    return path.rpartition(".")[2].lower()


def _code(path: str, text: str) -> str:
    """Return a text with spaces in place of all that is not parsed."""
    if _suffix(path) not in _MIXED:
        return text
    code = list(re.sub(".", " ", text))
    for script in re.finditer(_SCRIPT, text) if _suffix(path) in _COMPONENTS else ():
        start, end = script.span(script.lastindex or 0)
        code[start:end] = text[start:end]
    return "".join(code)


def _unparsed(guard: Guard, file: FileChange) -> Iterator[Breach]:
    """Report new markup that may hold a match. In a component, it must hold the rule's words."""
    code, gained = _code(file.path, file.after).split("\n"), set(file.gained)
    markup = [n for n in file.added if n.text in gained and not code[n.number - 1].strip()]
    words = set(re.findall(r"\w+", " ".join(line.text for line in markup)))
    needed = list(match_rule.needed_words(match_rule.config_of(guard)["rule"]))
    is_component = _suffix(file.path) in _COMPONENTS
    if words and all(map(words.intersection, needed)) and (needed or not is_component):
        first = needed[0] if needed else words
        number, text = next(n for n in markup if any(word in n.text for word in first))
        cause = "`match` cannot parse code among markup; use `forbid`, or add the file to `exclude`"
        yield Breach(cause, file.path, number, text, unjudged=True)


def _language(guard: Guard, path: str) -> str | None:
    """Return the language in which to parse a file, or None if the rule is not for it."""
    suffix, stated = _suffix(path), _stated_language(guard)
    if (suffix, stated) == ("h", "cpp") or (suffix in _COMPONENTS and stated == "javascript"):
        return stated
    own = _LANGUAGES.get(suffix) or _MIXED.get(suffix)
    return own if stated in (None, own) or {stated, own} == {"typescript", "tsx"} else None


def _all(guard: Guard) -> list[str]:
    """Return the languages that the rule can have been written for."""
    if stated := _stated_language(guard):
        return ["typescript", "tsx"] if stated in ("typescript", "tsx") else [stated]
    named = [_language(guard, pattern) if "." in pattern else None for pattern in guard.patterns]
    return [*filter(None, named)] if named and all(named) else [*{*_LANGUAGES.values()}]


def _search(guard: Guard, path: str, text: str, language: str, others: list[str]) -> list[Span]:
    """Return the matches. A rule that compiles only for one of the `others` has none."""
    from hardwon_plugins.guards.kinds.match_process import RuleError, find_all

    def run(text: str, language: str) -> list[Span]:
        config = match_rule.for_language(match_rule.config_of(guard), language)
        return find_all(config, language, path, text)

    try:
        return run(text, language)
    except RuleError:
        for other in others:
            try:
                run("", other)
            except RuleError:
                continue
            return []
        raise
    except InputError:
        guard.seconds_left = 0
        raise
