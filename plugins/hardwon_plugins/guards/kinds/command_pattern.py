"""Matching a command on its parsed words: the program, its subcommands, then its flags as a set."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from hardwon import InputError
from hardwon_plugins.guards.kinds.command_place import applies
from hardwon_plugins.guards.kinds.programs import has_clusters, name_of
from hardwon_plugins.guards.kinds.shell import SimpleCommand, commands_in
from hardwon_plugins.guards.model import Command, Guard

# These take several targets, in any order.
_TASK_RUNNERS = ("make", "just", "task", "gradle", "gradlew", "mvn", "rake")
_RUN_IS_OPTIONAL = ("pnpm", "yarn")  # `pnpm run lint` is `pnpm lint`.


class CommandPattern:
    """Words such as `git push --force|-f`. A bar separates spellings, and `*` is a wildcard."""

    def __init__(self, written: str) -> None:
        if re.search(r"&&|;|\s\||\|\s|^\s*(?:-|$)", written):
            raise InputError(
                f'"{written[:60]}" is not one command; give a program, its subcommands and flags, '
                "as in `git push --force|-f`"
            )
        written = re.sub(r"^\s*(?:\w+=\S*\s+)+(?=\S)", "", written)  # Variables are not compared.
        words = [word.strip("'\"").split("|") for word in written.split()]
        if words[0][0] in _RUN_IS_OPTIONAL and words[1:2] == [["run"]] and words[2:]:
            del words[1]
        self._programs = list(map(name_of, words[0]))
        self._subcommands: list[list[str]] = []
        # The other words, each with whether it follows a flag, and so may be that flag's value.
        self._others: list[tuple[list[str], bool]] = []
        for previous, word in pairwise(words):
            if self._others or not re.fullmatch(r"\w[\w:-]*", word[0]) or any(map(_is_flag, word)):
                self._others.append((word, any(map(_is_flag, previous))))
            else:
                self._subcommands.append(word)
        self.flags = {each for word in words[1:] for each in word if _is_flag(each)}

    @property
    def keywords(self) -> list[str]:
        """The words that any matching line holds. The program's is in lower case."""
        words = (self._programs, *self._subcommands)
        return [word[0] for word in words if len(word) == 1 and "*" not in word[0]]

    @property
    def flag_signs(self) -> list[str]:
        """Texts of which any matching line holds one. A short flag may be one of a cluster."""
        first = next((word for word, _ in self._others if all(map(_is_flag, word))), [])
        return [each if re.fullmatch("--[a-z-]+", each) else "-" for each in first] or [""]

    def matches(self, command: SimpleCommand) -> bool:
        if command.program in ("", ">") or not _is_any(command.program, self._programs):
            return False
        flags, words, values = command.parsed
        if "--help" in flags - self.flags:
            return False
        if command.program in _RUN_IS_OPTIONAL and ["run"] not in self._subcommands[:1]:
            words = [word for at, word in enumerate(words) if at or word[0] != "run"]

        def has(wanted: str, after_flag: bool) -> bool:
            if _is_flag(wanted):
                return _has_flag(flags, wanted, command.program)
            texts = [text for text, _ in words]
            if after_flag or "*" in wanted:
                texts += filter(None, [command.stdin, *(value for _, value in values)])
            return any(_is_any(text, [wanted]) or text == f"{wanted}/" for text in texts)

        anywhere, ordered = self._others, self._subcommands
        if command.program in _TASK_RUNNERS:
            anywhere, ordered = anywhere + [(word, False) for word in ordered], []
        return _starts_with(words, ordered) and all(
            any(has(each, after_flag) for each in word) for word, after_flag in anywhere
        )


def matching_commands(guard: Guard, line: Command) -> Iterator[tuple[int, SimpleCommand]]:
    """Yield the commands of a line that a guard is about, each with its position."""
    pattern, commands = CommandPattern(guard.value), commands_in(line.line, line.folder)
    for position, command in enumerate(commands):
        if pattern.matches(command) and applies(guard, line, command, commands[:position]):
            outermost = command
            while outermost.outer:
                outermost = outermost.outer
            if not guard.excuses(outermost.text):
                yield position, command


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


def _is_any(text: str, spellings: Sequence[str]) -> bool:
    return any(text == each or ("*" in each and fnmatchcase(text, each)) for each in spellings)


def _has_flag(flags: set[str], wanted: str, program: str) -> bool:
    if not has_clusters(program):
        if "-" in program:  # A cmdlet ignores case.
            flags, wanted = set(map(str.lower, flags)), wanted.lower()
    elif re.fullmatch("-[A-Za-z]{2,}", wanted) and wanted not in flags:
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
