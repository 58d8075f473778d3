"""What is known of common programs: how they read their words, and what they start."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "pwsh", "powershell", "cmd")
_UV = "--with --python -p --project --directory --group --extra --package --env-file --from"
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
    "uvx": _UV,
    "pipx run": "--spec --python",
    "conda run": "-n -p --name",
    **dict.fromkeys(_SHELLS, "-o -ExecutionPolicy"),
    **dict.fromkeys(("nohup", "exec", "command", "builtin", "stdbuf", "setsid", "bunx"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pixi run"), ""),
    **dict.fromkeys(("bundle exec", "npm exec", "pnpm exec", "yarn exec"), ""),
    **dict.fromkeys(("mise exec", "mise x"), ""),
}
# These may exit with 0 although the command that they start has failed, or has not run.
HIDE_EXIT_CODE = ("find", "watch", "setsid", "xargs")
# The options that take a value. With `?`, only one that is attached.
_VALUES = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m -F -C -c -t -S? -u? --message --file --author --trailer",
    "git push": "-o --push-option --repo",
    "git checkout": "-b -B --orphan",
    "git switch": "-c -C --create --force-create --orphan",
    "git clean": "-e --exclude",
    "git log": "-n -S -G -L --grep --author",
    **dict.fromkeys(("git merge", "git rebase", "git pull"), "-m -F -s -X -x -S? --message"),
    **dict.fromkeys(("git tag", "git stash"), "-m -F --message"),
    "make": "-C -f -I -o -W -j? -l? -O? --directory --file",
    "pytest": "-k -m -p -c -o -n -r -W",
    "pip install": "-r -c -e -i -t -f",
    "kubectl": "-n -l -o -c --namespace --context",
    "docker run": "-e -p -v -w -u -l -m",
    "curl": "-X -H -d -o -u -A -F -T -b -c -e -m -w -x",
    "sed": "-e -f -i?",
    "grep": "-e -f -m -A -B -C",
    "env": _WRAPPERS["env"],
    "uv": _UV,
    "hardwon": "--cwd --format --reason --actor --evidence --title",
}
_FOLDER_OPTIONS = ("-C", "--git-dir", "--directory", "--chdir")
# These write a long option with one dash, so `-race` is not `-r -a -c -e`. So do cmdlets.
_SINGLE_DASH = (
    r"go|find|java|terraform|tofu|gcc|clang|openssl|xcodebuild"
    r"|(?:get|set|new|remove|invoke|start|stop|copy|move|clear)-\w+"
)
_TAKES_NO_VALUE = r"--no-.*|-[qvP]|--(?:quiet|verbose|silent|bare|paginate|global)|.*=.*"


class Word(NamedTuple):
    """An argument without its quotes. `bare` is its start, up to the first quote."""

    text: str
    bare: str


class Parsed(NamedTuple):
    """A command's arguments, as its program reads them.

    Attributes:
        words: Those that are no flags, each with whether it may be an unknown flag's value.
        values: Each option that is known to have a value, with that value.
    """

    flags: set[str]
    words: list[tuple[str, bool]]
    values: list[tuple[str, str]]

    @property
    def subcommand(self) -> str:
        return next((text for text, _ in self.words if text != "--"), "")


def name_of(path: str) -> str:
    """Return a program's name without folder, version or extension. Windows ignores its case."""
    return re.sub(r"(?s).*[/\\]|^-m|\.(?:exe|cmd|bat)$|(?<=\w)(?:@|==).*", "", path.lower())


def has_clusters(program: str) -> bool:
    return not re.fullmatch(_SINGLE_DASH, program)


def parse(program: str, arguments: Sequence[Word]) -> Parsed:
    flags, words, values = parsed = Parsed(set(), [], [])
    known, rest = _VALUES.get(program, "").split(), iter(arguments)
    after_flag = options_ended = False
    for text, bare in rest:
        is_value = after_flag and not bare  # As in -m "--force".
        start = bare if bare.strip("-") else text  # In --'force', only the dashes are bare.
        if options_ended or is_value or not re.match(r"--?[^\s-]", start):
            if not words:
                own = _VALUES.get(f"{program} {text}", "").split()
                known = own if program == "git" else known + own
            words.append((text, after_flag))
            options_ended, after_flag = options_ended or text == "--", False
            continue
        flag, has_value, value = text.partition("=")
        flags |= {flag, text}
        cluster = has_clusters(program) and re.match("-([A-Za-z]+)", start)
        for end, letter in enumerate(cluster[1] if cluster else "", 2):
            flags.add(f"-{letter}")
            if f"-{letter}" in known or f"-{letter}?" in known:
                flag, has_value, value = f"-{letter}", text[end:], text[end:]
                break
        if has_value or flag in known:
            values.append((flag, value if has_value else next(rest, Word("", "")).text))
        takes_none = program == "git" or re.fullmatch(_TAKES_NO_VALUE, text, re.DOTALL)
        after_flag = not (has_value or flag in known or takes_none)
    return parsed


def folders(program: str, arguments: Sequence[Word]) -> list[str]:
    """Return the folders that a command's own options take it to, one after the other."""
    if program not in ("git", "make", "env", "uv"):
        return []
    parsed = parse(program, arguments)
    if program != "make" and parsed.subcommand:  # After `git commit`, -C means something else.
        end = next(n for n, word in enumerate(arguments) if word.text == parsed.subcommand)
        parsed = parse(program, arguments[:end])
    return [value for flag, value in parsed.values if flag in _FOLDER_OPTIONS]


def script_of(program: str, texts: Sequence[str], stdin: str) -> str:
    """Return the shell line that a command is given to run, if any."""
    if program in ("eval", "invoke-expression", "iex"):
        return " ".join(texts)
    if program not in _SHELLS:
        return ""
    for start, text in enumerate(texts, 1):
        if program.endswith("sh") and program != "pwsh":
            if re.fullmatch("-[a-z]*c[a-z]*", text):
                return "".join(texts[start : start + 1])
        elif re.fullmatch("(?i)[-/]c(?:om[a-z]*)?", text):
            return " ".join(texts[start:])
    if program == "powershell" and texts and not texts[0].startswith("-"):
        return " ".join(texts)
    return stdin if all(text.startswith("-") for text in texts) else ""


def started_by(program: str, texts: list[str]) -> list[tuple[int, int | None]]:
    """Return where each command that this one starts begins and ends, among its arguments."""
    if program == "find":
        starts = [n for n, text in enumerate(texts, 1) if text in ("-exec", "-execdir")][:10]
        ends = [n for n, text in enumerate(texts) if text in (";", "+")]
        return [(start, next((n for n in ends if n >= start), None)) for start in starts]
    if re.fullmatch(r"py|python[\d.]*", program):
        options = takewhile(lambda text: not text.endswith(".py"), texts)
        module = next((n for n, text in enumerate(options) if text.startswith("-m")), None)
        return [] if module is None else [(module + (texts[module] == "-m"), None)]
    if program == "uv" and "run" in texts:  # Its own options may come first.
        return [(_after_options(texts, texts.index("run") + 1, _UV), None)]
    names = (" ".join([program, *texts[:length]]) for length in (1, 0))
    wrapper = next((name for name in names if name in _WRAPPERS), "")
    if not wrapper or (wrapper == "command" and texts[:1] in (["-v"], ["-V"])):
        return []
    if wrapper.startswith("mise") and "--" in texts:
        return [(texts.index("--") + 1, None)]
    start = _after_options(texts, len(wrapper.split()) - 1, _WRAPPERS[wrapper])
    return [(start, None)] if start < len(texts) else []


def _after_options(texts: list[str], start: int, with_values: str) -> int:
    """Pass over options, their values, variables and a duration."""
    while start < len(texts) and re.match(r"-|\w+=|[\d.]+[smhd]?$", texts[start]):
        start += 1 + (texts[start] in with_values.split())
    return start
