"""Matching a command on its parsed words: the program, its subcommands, then its flags as a set."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from hardwon import InputError
from hardwon.plugin import pattern_roots
from hardwon_plugins.guards.kinds.shell import SimpleCommand, Word, commands_in
from hardwon_plugins.guards.model import Guard

# These write a long option with one dash, so `-race` is not `-r -a -c -e`.
_SINGLE_DASH = ("go", "find", "java", "terraform", "tofu", "gcc", "clang", "openssl", "xcodebuild")
# These take several targets, in any order.
_TASK_RUNNERS = ("make", "just", "task", "gradle", "gradlew", "mvn", "rake")
_TAKES_NO_VALUE = r"--no-.*|-[qvP]|--(?:quiet|verbose|silent|bare|paginate|global)|.*=.*"


class CommandPattern:
    """Words such as `git push --force|-f`. A bar separates spellings, and `*` is a wildcard."""

    def __init__(self, written: str) -> None:
        if re.search(r"&&|;|\s\||\|\s|^\s*(?:-|$)", written):
            raise InputError(
                f'"{written[:60]}" is not one command; give a program, its subcommands and flags, '
                "as in `git push --force|-f`"
            )
        words = [word.strip("'\"").split("|") for word in written.split()]
        self._programs = [name.rpartition("/")[2] for name in words[0]]
        self._flags = [word for word in words[1:] if word[0].startswith("-") and word != ["--"]]
        self._subcommands: list[list[str]] = []
        self._operands: list[list[str]] = []
        after_flag = False
        for word in words[1:]:
            after_flag = after_flag or word in self._flags
            if word not in self._flags:
                is_name = not (after_flag or self._operands) and re.fullmatch(r"\w[\w:-]*", word[0])
                (self._subcommands if is_name else self._operands).append(word)

    @property
    def keywords(self) -> list[str]:
        """The words that any matching line holds."""
        words = (self._programs, *self._subcommands)
        return [word[0] for word in words if len(word) == 1 and "*" not in word[0]]

    def matches(self, command: SimpleCommand) -> bool:
        if not _is_any(command.program, self._programs):
            return False
        clusters = command.program not in _SINGLE_DASH
        flags, positional = _split(command.arguments, clusters)
        if "--help" in flags and ["--help"] not in self._flags:
            return False
        anywhere, ordered = self._operands, self._subcommands
        if command.program in _TASK_RUNNERS:
            anywhere, ordered = anywhere + ordered, []
        return (
            all(any(_has_flag(flags, each, clusters) for each in flag) for flag in self._flags)
            and all(any(_is_any(text, word) for text, _ in positional) for word in anywhere)
            and _starts_with(positional, ordered)
        )


def matching_commands(guard: Guard, key: str, line: str, folder: str) -> Iterator[SimpleCommand]:
    """Yield the commands of a line that match the pattern under `key`, and are not excused."""
    pattern = CommandPattern(guard.options[key])
    for command in commands_in(line, folder):
        if pattern.matches(command) and _in_scope(guard, command.folder):
            outermost = command
            while outermost.outer:
                outermost = outermost.outer
            if not guard.excuses(outermost.text):
                yield command


def _in_scope(guard: Guard, folder: str) -> bool:
    """A scoped guard holds in its folders and above them, but not in a folder beside them."""
    if folder in ("", ".") or folder.startswith(("..", "/", "~", "$")):
        return True
    roots = [root for pattern in guard.patterns for root in pattern_roots(pattern)]
    related = any(
        f"{root}/".startswith(f"{folder}/") or f"{folder}/".startswith(f"{root}/") or not root
        for root in roots
    )
    return (related or not roots) and not guard.excludes(f"{folder}/")


def _is_any(text: str, spellings: Sequence[str]) -> bool:
    return any(text == each or ("*" in each and fnmatchcase(text, each)) for each in spellings)


def _split(arguments: Sequence[Word], clusters: bool) -> tuple[set[str], list[tuple[str, bool]]]:
    """Return the flags, and the other words, each with whether it may be a flag's value."""
    flags: set[str] = set()
    positional: list[tuple[str, bool]] = []
    after_flag = options_ended = False
    for text, bare in arguments:
        is_value = after_flag and not bare  # As in -m "--force".
        if options_ended or is_value or not re.match(r"--?[^\s-]", bare or text):
            positional.append((text, after_flag))
            options_ended, after_flag = options_ended or text == "--", False
            continue
        flag, has_value, value = text.partition("=")
        flags |= {flag, text}
        positional += [(value, True)] if has_value else []
        if clusters and (letters := re.match("-([A-Za-z]+)", bare or text)):
            flags |= {f"-{letter}" for letter in letters[1]}
        after_flag = not re.fullmatch(_TAKES_NO_VALUE, text, re.DOTALL)
    return flags, positional


def _has_flag(flags: set[str], wanted: str, clusters: bool) -> bool:
    if clusters and re.fullmatch("-[A-Za-z]{2,}", wanted):
        return all(f"-{letter}" in flags for letter in wanted[1:])
    return any(_is_any(flag, [wanted]) for flag in flags)


def _starts_with(positional: list[tuple[str, bool]], subcommands: list[list[str]]) -> bool:
    """Return whether the subcommands come first, apart from words that may be a flag's value."""
    waiting = list(subcommands)
    for text, may_be_value in positional:
        if waiting and _is_any(text, waiting[0]):
            del waiting[0]
        elif not may_be_value:
            break
    return not waiting
