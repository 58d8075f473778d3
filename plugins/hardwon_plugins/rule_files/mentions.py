"""Find the paths, make targets and package scripts that a rule file's text names."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

_FENCE = re.compile(r"[\s>]*(?:[-*+] +|\d+\. +)?(```+|~~~+)(?!.*`)")
_CODE_SPAN = re.compile(r"`+([^`]+)`+")
_LINK = re.compile(r"\]\(<?(?:mdc:)?([^()\s<>#]+)")
_URL = re.compile(r"\b[a-z][\w+]{1,20}://\S+")
_WORD = re.compile(r"[\w./\\*@{}<>$~%+\[\]-]+")
_PATH = re.compile(r"[\w.@+\[\]-]+(?:/[\w.@+\[\]-]+)*/?")
_COMMAND = re.compile(r"(?<![\w./-])(make|npm|pnpm|yarn|bun)((?: +[^\s;&|#`)]+)+)")
_TAKES_VALUE = {"-C", "-f", "--directory", "--filter", "-F", "--prefix", "--dir", "--cwd", "-w"}
_TAKES_VALUE |= {"--workspace", "workspace"}
_NPM_SHORTHANDS = ("test", "start", "stop", "restart")
_BUILT_IN = {"install", "i", "add", "remove", "update", "exec", "dlx", "publish", "pack", "audit"}
_BUILT_IN |= {"link", "init", "create", "version", "x"}
# A sentence that says that something is gone names it on purpose.
_SAYS_GONE = re.compile(
    r"(?i)\b(?:(?:was|were|been|is|are|got|now) (?:\w+ )?(?:removed|deleted|dropped|gone|retired"
    r"|renamed|moved|replaced)|no longer|formerly|previously|used to (?:be|live)"
    r"|(?:moved|renamed|migrated) from|the (?:old|former|removed|deleted|retired|legacy)"
    r"|there (?:is|are) no|does(?: not|n't) exist|re-?(?:create|introduce|add)|bring back"
    r"|(?:not|n't|never) (?:create|add|restore))\b"
)
# So does one that says which name not to use. "Never edit `gen/`" still needs `gen/` to exist.
_NAME = r"[*_]*(?:`[^`]+`|[\w.-]*[/.][\w/][\w./-]*|\w+/)[*_]*"
_RULED_OUT = re.compile(
    r"(?i)(?:\b_*(?:not|never|no|nor|avoid|unlike|instead of|rather than)|n't)[*_:]* "
    r"(?:(?:use|using|run|(?:put|place)(?: \w+){1,3}|in|into|under|from|to|a|the) ){0,3}"
    rf"{_NAME}(?:(?:,|,? n?or) {_NAME})*"
)


class Mention(NamedTuple):
    """A name in a rule file. `kind` is path, make-target or package-script; `line` is from 1."""

    kind: str
    name: str
    line: int
    is_link: bool = False


def find_mentions(text: str) -> Iterator[Mention]:
    """Yield everything that may be a path, a target or a script, in order."""
    fence, lines = "", text.split("\n")
    for number, line in enumerate(lines, 1):
        if mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        elif fence:
            yield from (Mention(*each, number) for each in _in_code(line))
        else:
            # A link is there to be followed, whatever its sentence says.
            links = (link for link in _LINK.findall(line) if ":" not in link)
            yield from (Mention("path", unquote(link), number, is_link=True) for link in links)
            for sentence in re.split(r"(?<=[.!?;])\s+", line):
                if not _SAYS_GONE.search(sentence):
                    named = _in_prose(_RULED_OUT.sub(" ", sentence))
                    yield from (Mention(*each, number) for each in named)


def _in_prose(text: str) -> Iterator[tuple[str, str]]:
    # A link's text is only a label.
    text = re.sub(r"\[[^\[\]]*\]\([^()]*\)", " ", text)
    for code in _CODE_SPAN.findall(text):
        yield from _in_code(code)
    # Outside code, `and/or` is a phrase, so a path needs an extension or a final slash.
    words = _paths(_CODE_SPAN.sub(" ", text).replace("**", " "))
    yield from (("path", word) for word in words if re.search(r"\w\.[a-zA-Z]+$|/$|/.+/", word))


def _in_code(code: str) -> Iterator[tuple[str, str]]:
    yield from (("path", word) for word in _paths(code))
    for program, rest in _COMMAND.findall(re.sub(r"(?:^|\s)(?:#|//).*", "", code)):
        words = rest.split()
        pairs = zip(["", *words], words, strict=False)
        names = [w for before, w in pairs if not ({before, w} & _TAKES_VALUE or w[0] == "-")]
        if program == "make":
            yield from (("make-target", name) for name in names if "=" not in name)
        elif names[:1] in (["run"], ["run-script"]):
            yield from (("package-script", name) for name in names[1:2])
        elif names and _runs_script(program, names[0]):
            yield "package-script", names[0]


def _runs_script(program: str, word: str) -> bool:
    """Return whether `program word`, with no `run`, calls a script of the package."""
    if program == "npm":
        return word in _NPM_SHORTHANDS
    return word not in _BUILT_IN and not (program == "bun" and word in ("test", "build"))


def _paths(text: str) -> Iterator[str]:
    for word in _WORD.findall(_URL.sub(" ", text)):
        word = word.replace("\\", "/").rstrip(".").removeprefix("@")
        # Of a glob, only the folder that it starts with can be checked.
        word = word.partition("*")[0].rpartition("/")[0] + "/" if "*" in word else word
        if _PATH.fullmatch(word.removeprefix("/")) and re.search(r"\.\w|\w/|file$", word):
            yield word
