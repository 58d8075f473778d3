"""Splitting a shell line into the commands that it runs. Nothing is expanded or run.

The grammar is Bash's. PowerShell's ways to name and start a program are read too.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_

from tree_sitter import Node, Parser

from hardwon import InputError
from hardwon.kernel import Value, replace
from hardwon_plugins.anchors.grammars import grammar_in
from hardwon_plugins.guards.kinds import programs
from hardwon_plugins.guards.kinds.programs import Word

_MAX_LINE = 256 * 1024
_MAX_NESTING = 5
_WINDOWS_PATH = r"(?:\.\.?|~|[A-Za-z]:)\\\S*|[\w.-]+(?:\\[\w.-]+)+\.\w+"
# Constructs whose exit code is that of the last command in them.
_BLOCKS = ("compound_statement", "else_clause", "variable_assignment")

# A set of a line's commands, as bits. All bits are set at a point that is never reached.
Proved = int
_NEVER: Proved = -1
# What is proved if something succeeds, and what is if it fails.
Outcome = tuple[Proved, Proved]


class SimpleCommand(Value):
    """One program and its arguments. Sending output to a file is a command too, named `>`.

    Attributes:
        folder: Where it acts, after any `cd` earlier in the line and its own `-C`.
        proved: The earlier commands that have exited with 0 whenever this one starts.
        stdin: The text that the line itself gives it to read.
        outer: The command that starts it, as `sudo` or `xargs` does.
    """

    program: str
    arguments: Sequence[Word]
    folder: str
    proved: Proved = 0
    stdin: str = ""
    outer: "SimpleCommand | None" = None

    @property
    def text(self) -> str:
        return " ".join([self.program, *(word.text for word in self.arguments)])

    @property
    def parsed(self) -> programs.Parsed:
        return programs.parse(self.program, self.arguments)


@lru_cache(maxsize=64)
def commands_in(line: str, folder: str = "") -> tuple[SimpleCommand, ...]:
    """Return the commands of a line in order, with those inside `$(…)`, `sh -c` or `xargs`.

    The last has no program. It stands for the line's exit with 0, and says what that proves.
    """
    if len(line) > _MAX_LINE:
        raise InputError(f"the command is longer than {_MAX_LINE // 1024} kB; shorten it")
    shell = _Shell([], folder, 0)
    try:
        proved = shell.script(line, 0)[0]
    except RecursionError:
        raise InputError("the command is nested too deeply; split it up") from None
    return (*shell.found, SimpleCommand("", (), folder, 0 if proved == _NEVER else proved))


class _Shell:
    """Follows one shell through its commands, and adds them to `found`."""

    def __init__(
        self, found: list[SimpleCommand], folder: str, nesting: int, pipefail: bool = False
    ) -> None:
        self.found, self._folders, self._nesting = found, [folder], nesting
        self._pipefail, self._at_exit = pipefail, _NEVER

    def script(self, text: str, proved: Proved) -> Outcome:
        text = re.sub(r"(?<=[ \t])`\r?\n", " ", text)  # PowerShell's way to continue a line.
        tree = Parser(grammar_in("tree-sitter-bash")).parse(text.encode("utf-8", "replace"))
        return self._whole(tree.root_node.children, proved)

    def _whole(self, nodes: Sequence[Node], proved: Proved) -> Outcome:
        return self._block(nodes, proved)[0] & self._at_exit, proved

    def _block(self, nodes: Sequence[Node], proved: Proved) -> Outcome:
        ok = failed = proved
        for operator, stages in _pipelines(nodes):
            if operator == "&":
                ok = failed = proved
            elif operator == "&&":
                ok, also = self._pipeline(stages, ok)
                failed &= also
            elif operator == "||":
                also, failed = self._pipeline(stages, failed)
                ok &= also
            else:
                ok, failed = self._pipeline(stages, proved := ok & failed)
        return ok, failed

    def _pipeline(self, stages: list[list[Node]], proved: Proved) -> Outcome:
        if len(stages) == 1:
            return self._stage(stages[0], proved, "")
        ok, stdin = proved, ""
        for stage in stages:
            ok = self._stage(stage, proved, stdin)[0] | (ok if self._pipefail else 0)
            last = self.found[-1] if self.found else SimpleCommand("", (), "")
            prints = last.program in ("echo", "printf")
            stdin = last.text.partition(" ")[2] if prints else last.stdin
        return proved if ok == _NEVER else ok, proved

    def _stage(self, stage: list[Node], proved: Proved, stdin: str) -> Outcome:
        node, words = stage[0], stage[0].children_by_field_name("name")
        words += node.children_by_field_name("argument")
        for redirect in (n for n in (*node.children, *stage) if n.type.endswith("_redirect")):
            target = redirect.children_by_field_name("destination")
            words += target[1:]  # The grammar gives it the arguments that follow it.
            if redirect.type != "file_redirect":
                given = [n for n in redirect.named_children if n.type != "heredoc_end"][-1:]
                stdin = "".join(_text(n) if "body" in n.type else _word(n).text for n in given)
                self._block(given, proved)
            elif target and re.match(r"[\d&]?>(?!&[\d-])", _text(redirect)):
                self.found.append(SimpleCommand(">", [_word(target[0])], self._folders[-1]))
            self._block(target, proved)
        if node.type != "command":
            return self._compound(node, proved)
        self._block([n for n in node.named_children if not n.type.endswith("_redirect")], proved)
        return self._run(list(map(_word, words)), SimpleCommand("", (), "", proved, stdin))

    def _compound(self, node: Node, proved: Proved) -> Outcome:
        children, kinds = node.children, [child.type for child in node.children]
        if node.type in ("subshell", "command_substitution", "process_substitution"):
            shell = _Shell(self.found, self._folders[-1], self._nesting, self._pipefail)
            return shell._whole(children, proved)
        if node.type == "if_statement" and "then" in kinds:
            then = kinds.index("then")
            end = next((n for n, kind in enumerate(kinds) if kind.endswith("_clause")), len(kinds))
            ok, failed = self._block(children[:then], proved)
            ends = (*self._block(children[then:end], ok), *self._block(children[end:], failed))
            return (reduce(and_, ends),) * 2
        ok, failed = self._block(children, proved)
        if node.type == "negated_command":
            return failed, ok
        return (ok, failed) if node.type in _BLOCKS else (proved, proved)

    def _run(self, words: Sequence[Word], call: SimpleCommand, depth: int = 0) -> Outcome:
        """Add a command, and those that it starts."""
        proved, words = call.proved, _without_powershell_syntax(words)
        if not words or depth + self._nesting > _MAX_NESTING:
            return proved, proved
        program, texts = programs.name_of(words[0].text), [word.text for word in words[1:]]
        folder = reduce(_join, programs.folders(program, words[1:]), self._folders[-1])
        command = replace(call, program=program, arguments=words[1:], folder=folder)
        ok = proved | 1 << len(self.found)
        self.found.append(command)
        if program == "exit":
            self._at_exit &= _NEVER if re.fullmatch(r"[1-9]\d?", "".join(texts)) else proved
            return _NEVER, _NEVER
        self._builtin(program, texts)
        if script := programs.script_of(program, texts, call.stdin):
            pipefail = "pipefail" in texts
            shell = _Shell(self.found, folder, self._nesting + depth + 1, pipefail)
            return shell.script(script, proved)[0] | ok, proved
        for start, end in programs.started_by(program, texts):
            self._folders.append(folder)
            inner = self._run(words[1:][start:end], replace(call, outer=command), depth + 1)[0]
            self._folders.pop()
            ok |= 0 if program in programs.HIDE_EXIT_CODE else inner
        return ok, proved

    def _builtin(self, program: str, texts: list[str]) -> None:
        folders = self._folders
        if program == "set" and "pipefail" in texts:
            self._pipefail = texts[texts.index("pipefail") - 1].startswith("-")
        elif program in ("popd", "pop-location") or (program, texts) == ("cd", ["-"]):
            folders[-1:] = [] if folders[1:] else ["$OLDPWD"]
        elif program in ("cd", "pushd", "set-location", "push-location", "sl", "chdir"):
            folders.append(_join(folders[-1], texts[-1] if texts else "~"))


def _pipelines(nodes: Sequence[Node]) -> list[tuple[str, list[list[Node]]]]:
    """Return each pipeline with the operator before it. A stage is a node and its redirections.

    The grammar nests these wrongly around a redirection, so they are read as a flat row.
    """
    found: list[tuple[str, list[list[Node]]]] = []
    operator, pending = ";", list(reversed(nodes))
    while pending:
        node, stages = pending.pop(), found[-1][1] if found else []
        if node.type in ("list", "pipeline", "redirected_statement"):
            pending += reversed(node.children)
        elif node.type in ("&&", "||", "|", "|&"):
            operator = node.type
        elif node.type == "&":
            found.append(("&", []))
        elif node.type.endswith("_redirect") and stages:
            stages[-1].append(node)
            if node.type == "heredoc_redirect":  # It holds the rest of its first line.
                pending += [n for n in reversed(node.children) if "heredoc" not in n.type]
        elif node.is_named and node.type != "comment":
            if operator in ("|", "|&") and stages:
                stages.append([node])
            else:
                found.append((operator, [[node]]))
            operator = ";"
    return found


def _without_powershell_syntax(words: Sequence[Word]) -> Sequence[Word]:
    """Return the command in `$out = git push` or `try { git push }`."""
    bare = [word.bare for word in words]
    if "{" in bare:
        return words[bare.index("{") + 1 :]
    if bare[1:2] in (["="], ["+="]) and "$" in bare[0]:
        return words[2:]
    if bare and (variable := re.match(r"\$[\w:]+=", bare[0])):
        name = words[0].text[variable.end() :]
        return [Word(name, name), *words[1:]] if name else words[1:]
    return words


def _join(folder: str, path: str) -> str:
    is_absolute = re.match(r"[~$]|[A-Za-z]:/", path)
    return posixpath.normpath(path if is_absolute else posixpath.join(folder, path))


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _word(node: Node) -> Word:
    def content(match: re.Match[str]) -> str:
        single, double, escaped = match.groups()
        if double is not None:
            return re.sub(r"""\\([$`"\\])""", r"\1", double)
        return single if escaped is None else escaped.strip("\n")

    word = _text(node)
    if re.fullmatch(_WINDOWS_PATH, word):
        word = word.replace("\\", "/")
    text = re.sub(r"""(?s)\$?'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", content, word)
    return Word(text, re.split("['\"]", word)[0])
