"""`match`: an ast-grep rule that added code must not match."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from hardwon import InputError
from hardwon.plugin import FileChange, Workspace, shorten
from hardwon_plugins.guards.code_kind import CodeKind
from hardwon_plugins.guards.kinds import match_rule
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.pairing import Span

if TYPE_CHECKING:
    from hardwon_plugins.anchors.outline import Outline

# Each of ast-grep's languages, with the suffixes and other names that stand for it.
_NAMES = """
    bash sh zsh, c h, cpp cc cxx hpp hh hxx c++, csharp cs c#, css, dart, elixir ex exs, go golang,
    haskell hs, hcl tf, html htm, java, javascript js jsx mjs cjs, json, kotlin kt kts, lua, nix,
    php, python py pyi pyw, ruby rb rake gemspec, rust rs, scala, solidity sol, swift, tsx,
    typescript ts mts cts, yaml yml
"""
_LANGUAGES = {name: each.split()[0] for each in _NAMES.split(",") for name in each.split()}


class Match(CodeKind):
    name = "match"
    keys: ClassVar[Mapping[str, type]] = {
        "match": object,
        "constraints": dict,
        "utils": dict,
        "language": str,
        "instead": str,
    }
    miss_hint = "An example is parsed as a whole file, in the main language of the scope"

    @classmethod
    def validate(cls, guard: Guard) -> None:
        match_rule.config_of(guard)
        _stated_language(guard)

    @classmethod
    def validate_in(cls, guard: Guard, workspace: Workspace) -> None:
        """Raise InputError unless the rule compiles for some file in the scope."""
        languages = [_LANGUAGES[suffix.lower()] for suffix in cls.suffixes(guard, workspace)]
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
        found = [each for each in super().suffixes(guard, workspace) if _language(guard, each)]
        return found or ([stated] if (stated := _stated_language(guard)) else [])

    @classmethod
    def may_gain(cls, guard: Guard, file: FileChange) -> bool:
        needed = match_rule.needed_words(match_rule.config_of(guard)["rule"])
        return all(any(word in file.after for word in words) for words in needed)

    @classmethod
    def find(cls, guard: Guard, source: "Outline") -> Iterator[Span]:
        if language := _language(guard, source.path):
            yield from _search(guard, source.path, source.text, language, _all(guard))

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


def _language(guard: Guard, path: str) -> str | None:
    """Return the language in which to parse a file, or None if the rule is not for it."""
    suffix, stated = path.rpartition(".")[2].lower(), _stated_language(guard)
    own = "cpp" if (suffix, stated) == ("h", "cpp") else _LANGUAGES.get(suffix)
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
