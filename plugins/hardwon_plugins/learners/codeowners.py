"""CODEOWNERS: one lesson for each set of owners, less the paths that a later line takes away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from hardwon import InputError, Record
from hardwon.plugin import Proposal, Signal, count, matches, printable, redact, shorten

MAX_LINES = 5000
_LISTED = 6

_OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)")  # GitLab's.
# Not one beside `**`, nor one that ends a name, which may be a folder's.
_LONE_STAR = re.compile(r"(?<!\*)(?<!\*\*/)\*(?!\*|/\*\*|$)|(?<=/)(?<!\*\*/)\*$")
_WORDS = re.compile(r"(?:\\.|[^\s\\])+")


@dataclass(frozen=True)
class _Line:
    """`written` is the pattern as the file has it. Only lines of one `section` override another."""

    written: str
    owners: tuple[str, ...]
    section: str = ""

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        """The paths of the line, in a record's spelling."""
        path = re.sub(r"\\(.)", r"\1", self.written).replace("?", "*")
        if not path.strip("*/") and path != "/*":
            return ("*",)
        anywhere = "/" not in path.rstrip("/")
        if anywhere and path.startswith("*") and not path.endswith("/"):
            return (path,)
        path = f"**/{path}" if anywhere else path.lstrip("/")
        if "*" in path.rpartition("/")[2] and not path.endswith("*") and "." not in path:
            return (path, f"{path}/")
        return (path if "/" in path else f"/{path}",)

    @cached_property
    def too_deep(self) -> tuple[str, ...]:
        """What the patterns cover and the line does not: here, a star crosses no folder."""
        path = self.patterns[0]
        stars = _LONE_STAR.finditer(path) if "/" in path else ()
        return tuple(f"{path[: star.start()]}*/*{path[star.end() :]}".lstrip("/") for star in stars)

    @cached_property
    def ends(self) -> tuple[str, str]:
        """What every path of the line starts with, and what it ends with."""
        start, star, rest = self.patterns[0].lstrip("/").partition("*")
        if not star:
            return start.rstrip("/") + "/", ""
        end = rest.rpartition("*")[2]
        return start, end if re.search(r"\.\w+$", end) and len(self.patterns) == 1 else ""

    @cached_property
    def is_file(self) -> bool:
        return "*" not in self.patterns[0] and bool(re.search(r"[^/]\.\w+$", self.patterns[0]))

    def overlaps(self, other: _Line) -> bool:
        """Whether some path could be in both. In doubt, it could."""
        (start, end), (other_start, other_end) = self.ends, other.ends
        if not (start.startswith(other_start) or other_start.startswith(start)):
            return False
        if self.is_file or other.is_file:
            return self.covers(other) or other.covers(self)
        return end.endswith(other_end) or other_end.endswith(end)

    def covers(self, other: _Line) -> bool:
        """Whether every path of the other line is in this one."""
        path = other.patterns[0].lstrip("/")
        path += "*" if path.endswith("/") else ""
        inside = any(matches(pattern, path) for pattern in self.patterns)
        return inside and not any(matches(pattern, path) for pattern in self.too_deep)


@dataclass
class _Share:
    """What one set of owners has: its `lines`, less the `later` ones that override them."""

    lines: list[_Line] = field(default_factory=list)
    later: dict[_Line, None] = field(default_factory=dict)

    def admits(self, line: _Line, later: list[_Line]) -> bool:
        """An exclusion holds for a whole record, so none may reach a line that it should not."""
        if line.too_deep or self.lines[0].too_deep:
            return False
        return not any(each.overlaps(line) for each in self.later.keys() - set(later))


class CodeownersLearner:
    name = "codeowners"
    description = "CODEOWNERS"
    documents = True

    def understands(self, signal: Signal) -> float:
        if re.search(r"(?i)(?:^|[/.])codeowners(?:\.txt)?$", signal.name):
            return 0.9
        lines = [words for line in signal.head[:32_000].split("\n") if (words := _words(line))]
        owned = sum(_is_rule(words) and len(words) > 1 for words in lines)
        valid = sum(_is_rule(words) or bool(_SECTION.match(" ".join(words))) for words in lines)
        handles = any(word.startswith("@") for words in lines for word in words[1:])
        pathlike = any(re.search(r"[*/]", words[0]) for words in lines)
        return 0.6 if owned and (handles or pathlike) and valid >= 0.8 * len(lines) else 0

    def learn(self, signal: Signal) -> list[Proposal]:
        lines = list(_lines(signal))
        if len(lines) > MAX_LINES:
            raise InputError(
                f"{signal.name}: more than the limit of {MAX_LINES:,} rules; cut it down"
            )
        return [_proposal(share, signal) for share in _shares(lines)]


def _words(line: str) -> list[str]:
    return _WORDS.findall(re.split(r"(?:^|\s)#", printable(line), maxsplit=1)[0])


def _is_rule(words: list[str]) -> bool:
    path, *owners = words
    if path.startswith(("!", "@")) or path in ("-", "+") or path.endswith(":") or len(path) > 500:
        return False
    return all(len(owner) < 200 and _OWNER.fullmatch(owner.rstrip(",")) for owner in owners)


def _lines(signal: Signal) -> Iterator[_Line]:
    section = ""
    defaults: tuple[str, ...] = ()
    bad, good = [], 0
    for number, line in enumerate(signal.text.split("\n"), 1):
        words = _words(line)
        if heading := _SECTION.match(" ".join(words)):
            section = heading[1].lower()
            defaults = tuple(heading.string[heading.end() :].split())
        elif words and _is_rule(words):
            owners = tuple(dict.fromkeys(owner.rstrip(",") for owner in words[1:]))
            good += 1
            yield _Line(words[0], owners or defaults, section)
        elif words:
            bad.append(number)
    if bad:
        more = f" and {count(len(bad) - 1, 'more line')}" if len(bad) > 1 else ""
        problem = (
            f"{signal.name}:{bad[0]}: skipped this line{more}; "
            "write a path, then owners as @user, @org/team or an e-mail address"
        )
        if not good:
            raise InputError(problem)
        signal.warn(problem)


def _shares(lines: list[_Line]) -> list[_Share]:
    """The last line that matches a path owns it, even one that names nobody."""
    shares: dict[tuple[str, frozenset[str]], list[_Share]] = {}
    for at, line in enumerate(lines):
        later = [x for x in lines[at + 1 :] if x.section == line.section and line.overlaps(x)]
        for part, rivals in _standing(line, later):
            own = shares.setdefault((line.section, frozenset(line.owners)), [])
            if not (share := next((each for each in own if each.admits(part, rivals)), None)):
                own.append(share := _Share())
            share.lines.append(part)
            share.later.update(dict.fromkeys(rivals))
    return [share for own in shares.values() for share in own]


def _standing(line: _Line, later: list[_Line]) -> Iterator[tuple[_Line, list[_Line]]]:
    """What is left of a line after the later ones, with those that take a part of it."""
    if not line.owners or any(each.covers(line) for each in later):
        return
    rivals = [each for each in later if set(each.owners) != set(line.owners)]
    yield line, rivals
    # Excluding `docs/*` also excludes the subfolders, which that line does not take.
    for shallow in (each for each in rivals if each.too_deep and line.covers(each)):
        folder, _, name = shallow.patterns[0].rpartition("/")
        if "*" in folder or not name.startswith("*"):
            continue
        below = replace(line, written=f"/{folder}/*/**/{name}".replace("//", "/"))
        others = [x for x in rivals if x.too_deep != shallow.too_deep and x.overlaps(below)]
        if not (line.too_deep or any(each.covers(below) for each in others)):
            yield below, others


def _proposal(share: _Share, signal: Signal) -> Proposal:
    first = share.lines[0]
    owners = " and ".join(filter(None, [", ".join(first.owners[:-1]), first.owners[-1]]))
    owned = [line.written for line in share.lines]
    excepted = [line.written for line in share.later]
    excluded = [*first.too_deep, *(pattern for line in share.later for pattern in line.patterns)]
    files = [pattern for line in share.lines for pattern in line.patterns]
    what = "everything" + " else" * bool(excepted) if "*" in files else _some(owned, 1, "")
    body = f"Changes to {_some(owned, _LISTED, '`')} are reviewed by {owners}."
    if excepted:
        body += f" Later lines take precedence for {_some(excepted, _LISTED, '`')}."
    record = Record(
        type="ownership",
        title=shorten(redact(f"{owners} own{'s' * (len(first.owners) == 1)} {what}")[0], 160),
        body=body,
        files=(*files, *(f"!{pattern}" for pattern in excluded)),
        confidence=0.9,
    )
    return Proposal(record, f"{signal.name} says who must review these paths")


def _some(paths: list[str], shown: int, quote: str) -> str:
    more = f" and {count(len(paths) - shown, 'more path')}" if len(paths) > shown else ""
    return ", ".join(f"{quote}{path}{quote}" for path in paths[:shown]) + more
