"""Splitting a shell line into the commands that it runs. Nothing is expanded or run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from hardwon import InputError

_MAX_LINE = 256 * 1024
_MAX_NESTING = 5
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")

# Programs that run the rest of their arguments, and their options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "time": "-f -o",
    "timeout": "-k -s --signal --kill-after",
    "nice": "-n",
    "watch": "-n --interval",
    "xargs": "-a -d -E -I -L -n -P -s",
    "npx": "-p --package",
    "uvx": "--from --with --python",
    "uv run": "--with --python -p --project --directory --group --extra --package --env-file",
    "conda run": "-n -p --name",
    **dict.fromkeys(("nohup", "exec", "command", "builtin", "stdbuf", "setsid", "bunx"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pixi run"), ""),
    **dict.fromkeys(("bundle exec", "npm exec", "pnpm exec", "yarn exec"), ""),
    **dict.fromkeys(("mise exec", "mise x", "python -m", "python3 -m"), ""),
}


class Word(NamedTuple):
    """An argument without its quotes. `bare` is its start, up to the first quote."""

    text: str
    bare: str


class SimpleCommand(NamedTuple):
    """One program and its arguments.

    Attributes:
        folder: Where it runs, after any `cd` earlier in the line.
        outer: The command that starts it, as `sudo` or `xargs` does.
    """

    program: str
    arguments: Sequence[Word]
    folder: str
    outer: "SimpleCommand | None" = None

    @property
    def text(self) -> str:
        return " ".join([self.program, *(word.text for word in self.arguments)])


@lru_cache(maxsize=64)
def commands_in(line: str, folder: str = "", nesting: int = 0) -> tuple[SimpleCommand, ...]:
    """Return the commands of a line in order, with those inside `$(…)`, `sh -c` or `xargs`."""
    if len(line) > _MAX_LINE:
        raise InputError(f"the command is longer than {_MAX_LINE // 1024} kB; shorten it")
    if nesting > _MAX_NESTING:
        return ()
    tree = Parser(Language(tree_sitter_bash.language())).parse(line.encode("utf-8", "replace"))
    found: list[SimpleCommand] = []
    pending: list[Node | str] = [tree.root_node]
    while pending:
        if isinstance(node := pending.pop(), str):  # A subshell ends, and its `cd` with it.
            folder = node
            continue
        if node.type in ("subshell", "command_substitution"):
            pending.append(folder)
        if node.type == "command" and (words := _words(node)):
            found += _unwrap(words, folder, nesting)
            if words[0].text in ("cd", "pushd") and words[1:]:
                folder = posixpath.normpath(posixpath.join(folder, words[-1].text))
        elif node.type == "heredoc_body" and found and _reads_script(found[-1]):
            found += commands_in(_text(node), folder, nesting + 1)
        pending += reversed(node.children)
    return tuple(found)


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _words(command: Node) -> list[Word]:
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    # The grammar gives the arguments that follow a redirection to that redirection.
    if (parent := command.parent) and parent.type == "redirected_statement":
        for redirect in parent.children_by_field_name("redirect"):
            nodes += redirect.children_by_field_name("destination")[1:]
    return [Word(_unquote(text), re.split("['\"]", text)[0]) for text in map(_text, nodes)]


def _unquote(word: str) -> str:
    def content(match: re.Match[str]) -> str:
        single, double, escaped = match.groups()
        if double is not None:
            return re.sub(r"""\\([$`"\\])""", r"\1", double)
        return single if escaped is None else escaped.strip("\n")

    return re.sub(r"""(?s)\$?'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", content, word)


def _unwrap(
    words: Sequence[Word], folder: str, nesting: int, outer: SimpleCommand | None = None
) -> Iterator[SimpleCommand]:
    """Yield a command, and the commands that it starts."""
    if not words or nesting > _MAX_NESTING:
        return
    program = words[0].text.rpartition("/")[2].removesuffix(".exe")
    yield (command := SimpleCommand(program, words[1:], folder, outer))
    texts = [word.text for word in words]
    if program == "eval":
        yield from commands_in(" ".join(texts[1:]), folder, nesting + 1)
    elif program in _SHELLS:
        scripts = (b for a, b in pairwise(texts) if re.fullmatch("-[a-z]*c[a-z]*", a))
        yield from commands_in(next(scripts, ""), folder, nesting + 1)
    elif program == "find":
        for start in [n for n, text in enumerate(texts, 1) if text in ("-exec", "-execdir")][:10]:
            end = next((n for n in range(start, len(texts)) if texts[n] in (";", "+")), None)
            yield from _unwrap(words[start:end], folder, nesting + 1, command)
    elif start := _wrapped_at(program, texts):
        yield from _unwrap(words[start:], folder, nesting + 1, command)


def _wrapped_at(program: str, texts: list[str]) -> int:
    """Return where the command that a wrapper runs begins, or 0 if this is no wrapper."""
    wrapper = next((w for w in (" ".join([program, *texts[1:2]]), program) if w in _WRAPPERS), "")
    if not wrapper or (wrapper == "command" and texts[1:2] in (["-v"], ["-V"])):
        return 0
    if wrapper.startswith("mise") and "--" in texts:
        return texts.index("--") + 1
    position = len(wrapper.split())
    # Pass over options, their values, variables and a duration.
    while position < len(texts) and re.match(r"-|\w+=|[\d.]+[smhd]?$", texts[position]):
        position += 1 + (texts[position] in _WRAPPERS[wrapper].split())
    return position


def _reads_script(command: SimpleCommand) -> bool:
    return command.program in _SHELLS and all(w.text.startswith("-") for w in command.arguments)
