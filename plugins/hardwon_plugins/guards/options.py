"""The options that describe guards, shared by `remember` and `guard`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import click

from hardwon import InputError, UsageError
from hardwon.cli import heading
from hardwon.plugin import load_yaml
from hardwon_plugins.guards.kinds.match_rule import read_rule

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = (
    heading("Guards and cues"),
    click.option("--cue", multiple=True, metavar="RE", help="Code that calls the lesson to mind."),
    click.option("--forbid", multiple=True, metavar="RE", help="Guard: added code must not match."),
    click.option(
        "--require", multiple=True, metavar="RE", help="Guard: code that --when finds needs this."
    ),
    click.option(
        "--match",
        multiple=True,
        metavar="PATTERN_OR_YAML",
        help="Guard: added code must not match this ast-grep rule.",
    ),
    click.option(
        "--together", multiple=True, metavar="PATH", help="Guard: one of these must change too."
    ),
    click.option("--protect", is_flag=True, help="Guard: existing files must not be edited."),
    click.option(
        "--forbid-command", multiple=True, metavar="WORDS", help="Guard: do not run this command."
    ),
    click.option("--before", metavar="WORDS", help="Guard: this command needs --run-first."),
    click.option("--run-first", metavar="WORDS", help="The command that --before asks for."),
    click.option("--guard", multiple=True, metavar="YAML", help="A guard of any kind, as YAML."),
    heading("How the guards apply"),
    click.option("--block", is_flag=True, help="Let the guards block. By default they warn."),
    click.option("--no-waivers", is_flag=True, help="Do not let anyone waive the guards."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Files that guards skip."),
    click.option("--unless", metavar="RE", help="A pattern that excuses a match."),
    click.option("--when", metavar="RE", help="The code that --require or --together is about."),
    click.option(
        "--within", metavar="UNIT", help="With --require: statement, function (default) or file."
    ),
    click.option(
        "--on-branch", multiple=True, metavar="BRANCH", help="Guard a command only on this branch."
    ),
    click.option("--strings", is_flag=True, help="Match in comments and strings too."),
    click.option("--instead", metavar="TEXT", help="What to use or run instead."),
    click.option("--bad", multiple=True, metavar="TEXT", help="An example that must be flagged."),
    click.option("--good", multiple=True, metavar="TEXT", help="An example that must pass."),
)
# The keys that only some kinds take.
_KINDS_OF = {
    "when": ("require", "together"),
    "within": ("require",),
    "branch": ("command", "before"),
    "run": ("before",),
    "strings": ("forbid", "require"),
    "instead": ("forbid", "require", "match", "protect", "command"),
}
# A cue also matches correct code, so it takes these only where no other guard does.
_ABOUT_VERDICTS = ("bad", "good", "unless", "action", "waivable")


def guard_options(function: F) -> F:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def takes_guards(function: Callable[..., None]) -> Callable[..., None]:
    """Add the guard options to a command's function, which gets them as one argument, `guards`."""

    @functools.wraps(function)
    def with_guards(*arguments: Any, **options: Any) -> None:
        guards = with_keys(*pop_guards(options))
        function(*arguments, **options, guards=guards)

    return guard_options(with_guards)


def pop_guards(options: dict[str, Any]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Take the guard options out of `options`. Return the new guards, and the keys to set."""
    together, before = list(options.pop("together")), options.pop("before")
    guards: list[dict[str, Any]] = [
        {kind: each} for kind in ("cue", "forbid", "require") for each in options.pop(kind)
    ]
    guards += [{"match": read_rule(each)} for each in options.pop("match")]
    guards += [{"together": together}] if together else []
    guards += [{"protect": True}] if options.pop("protect") else []
    guards += [{"command": each} for each in options.pop("forbid_command")]
    guards += [{"before": before}] if before is not None else []
    guards += [_from_yaml(each, "--guard") for each in options.pop("guard")]
    keys = {name: options.pop(name) for name in ("when", "within", "strings", "instead", "unless")}
    keys |= {name: list(options.pop(name)) for name in ("exclude", "bad", "good")}
    keys |= {"branch": list(options.pop("on_branch"))}
    keys |= {"run": options.pop("run_first"), "action": options.pop("block") and "block"}
    keys = {name: value for name, value in keys.items() if value}
    return guards, keys | ({"waivable": False} if options.pop("no_waivers") else {})


def with_keys(guards: list[dict[str, Any]], keys: dict[str, Any]) -> list[dict[str, Any]]:
    """Set each key on the guards whose kind takes it."""
    if keys and not guards:
        raise UsageError("those options describe a guard; add one, such as --forbid or --protect")

    only_cues = all("cue" in guard for guard in guards)
    if only_cues and keys.get("action") == "block":
        raise UsageError("a cue never blocks; add --forbid, --require or --match")

    def takes(guard: dict[str, Any], key: str) -> bool:
        if "cue" in guard and key in _ABOUT_VERDICTS:
            return only_cues
        return any(kind in guard for kind in _KINDS_OF[key]) if key in _KINDS_OF else True

    for key in (key for key in keys if not any(takes(guard, key) for guard in guards)):
        raise UsageError(f"`{key}` is only for a `{'` or `'.join(_KINDS_OF[key])}` guard")
    return [guard | {k: v for k, v in keys.items() if takes(guard, k)} for guard in guards]


def _from_yaml(text: str, option: str) -> dict[str, Any]:
    try:
        guard = load_yaml(text, option)
    except InputError as error:
        raise UsageError(str(error)) from None
    if not isinstance(guard, dict):
        raise UsageError('--guard takes keys and values, such as "{protect: true, action: block}"')
    return guard
