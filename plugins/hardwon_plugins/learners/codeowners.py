"""Learn from CODEOWNERS: one lesson per set of owners, minus paths that later lines override."""

import itertools
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from hardwon import InputError, Record
from hardwon.plugin import Proposal, Signal, count, matches, printable, redact, shorten

MAX_LINES = 5000
_MAX_LISTED = 6
_MAX_SPELLINGS = 200

_OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)")  # GitLab's.
# A single `*`, unless it is next to `**` or ends a name that could be a folder's.
_LONE_STAR = re.compile(r"(?<!\*)(?<!\*\*/)\*(?!\*|/\*\*|$)|(?<=/)(?<!\*\*/)\*$")
_ANY_CHARACTER = r"(?<!\\)\?"
_WORDS = re.compile(r"(?:\\.|[^\s\\])+")


@dataclass(frozen=True)
class _Line:
    """A line of the file, with its pattern as `written`. It only overrides its own `section`.

    A record's pattern has no `?`, so a line with one stands once for each `spelling` without it.
    """

    written: str
    owners: tuple[str, ...]
    section: str = ""
    spelling: str = ""

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        """The line's pattern, converted to a record's patterns."""
        path = re.sub(r"\\(.)", r"\1", self.spelling or self.written)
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
    def overmatches(self) -> tuple[str, ...]:
        """Paths that `patterns` wrongly match, since a CODEOWNERS `*` does not match `/`."""
        path = self.patterns[0]
        stars = _LONE_STAR.finditer(path) if "/" in path else ()
        return tuple(f"{path[: star.start()]}*/*{path[star.end() :]}".lstrip("/") for star in stars)

    @cached_property
    def affixes(self) -> tuple[str, str]:
        """The prefix and the suffix that every matching path has."""
        start, star, rest = self.patterns[0].lstrip("/").partition("*")
        if not star:
            return start.rstrip("/") + "/", ""
        end = rest.rpartition("*")[2]
        return start, end if re.search(r"\.\w+$", end) and len(self.patterns) == 1 else ""

    @cached_property
    def is_file(self) -> bool:
        return "*" not in self.patterns[0] and bool(re.search(r"[^/]\.\w+$", self.patterns[0]))

    def overlaps(self, other: Self) -> bool:
        """Return whether a path could match both lines. If unsure, return True."""
        (start, end), (other_start, other_end) = self.affixes, other.affixes
        if not (start.startswith(other_start) or other_start.startswith(start)):
            return False
        if self.is_file or other.is_file:
            return self.covers(other) or other.covers(self)
        return end.endswith(other_end) or other_end.endswith(end)

    def covers(self, other: Self) -> bool:
        """Return whether this line matches every path that the other line matches."""
        path = other.patterns[0].lstrip("/")
        path += "*" if path.endswith("/") else ""
        inside = any(matches(pattern, path) for pattern in self.patterns)
        return inside and not any(matches(pattern, path) for pattern in self.overmatches)


@dataclass
class _OwnerGroup:
    """The `lines` of one set of owners, and the `later` lines that override them."""

    lines: list[_Line] = field(default_factory=list)
    later: dict[_Line, None] = field(default_factory=dict)

    def can_add(self, line: _Line, later: list[_Line]) -> bool:
        """Return whether the line can join without the group's exclusions wrongly hitting it."""
        if line.overmatches or self.lines[0].overmatches:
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
        lines = list(itertools.islice(_parse_lines(signal), MAX_LINES + 1))
        if len(lines) > MAX_LINES:
            raise InputError(f"{signal.name}: more than the limit of {MAX_LINES:,} rules; trim it")
        return [_proposal(group, signal) for group in _group_by_owners(lines)]


def _words(line: str) -> list[str]:
    return _WORDS.findall(re.split(r"(?:^|\s)#", printable(line), maxsplit=1)[0])


def _is_rule(words: list[str]) -> bool:
    path, *owners = words
    if path.startswith(("!", "@")) or path in ("-", "+") or path.endswith(":") or len(path) > 500:
        return False
    return all(len(owner) < 200 and _OWNER.fullmatch(owner.rstrip(",")) for owner in owners)


def _parse_lines(signal: Signal) -> Iterator[_Line]:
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
            for spelling in _spellings(words[0], signal, number):
                yield _Line(words[0], owners or defaults, section, spelling)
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


def _spellings(pattern: str, signal: Signal, number: int) -> list[str]:
    """Return the pattern with each `?` filled in, as in today's files. One gets a-z and 0-9 too."""
    if not (marks := len(re.findall(_ANY_CHARACTER, pattern))):
        return [pattern]
    paths, choices = "\n".join(f"/{path}/" for path in signal.repository_files), []
    for piece in re.split(r"(\*+)", pattern):
        first, *rest = re.split(_ANY_CHARACTER, piece)
        texts = (re.escape(re.sub(r"\\(.)", r"\1", text)) for text in (first, *rest))
        wanted = r"([^/\n*{},\\])".join(texts)
        found: set[tuple[str, ...]] = {()}
        if rest:
            found = {each.groups() for each in re.finditer(f"(?={wanted})", paths)}
        if rest and marks == 1:
            found |= {(char,) for char in string.ascii_lowercase + string.digits}
        choices.append([first + "".join(map(str.__add__, chars, rest)) for chars in sorted(found)])
    if marks > 1:
        signal.warn(
            f"{signal.name}:{number}: with more than one `?`, it covers only names that exist "
            "today; learn the file again when there are more"
        )
    return ["".join(each) for each in itertools.islice(itertools.product(*choices), _MAX_SPELLINGS)]


def _group_by_owners(lines: list[_Line]) -> list[_OwnerGroup]:
    """Group the lines by owners. The last matching line wins, even if it names no owner."""
    groups: dict[tuple[str, frozenset[str]], list[_OwnerGroup]] = {}
    for index, line in enumerate(lines):
        later = [x for x in lines[index + 1 :] if x.section == line.section and line.overlaps(x)]
        for part, overrides in _remaining(line, later):
            same_owners = groups.setdefault((line.section, frozenset(line.owners)), [])
            group = next((each for each in same_owners if each.can_add(part, overrides)), None)
            if not group:
                same_owners.append(group := _OwnerGroup())
            group.lines.append(part)
            group.later.update(dict.fromkeys(overrides))
    return [group for same_owners in groups.values() for group in same_owners]


def _remaining(line: _Line, later: list[_Line]) -> Iterator[tuple[_Line, list[_Line]]]:
    """Yield what later lines leave of this line, with the lines that override part of it."""
    if not line.owners or any(each.covers(line) for each in later):
        return
    overrides = [each for each in later if set(each.owners) != set(line.owners)]
    yield line, overrides
    # Excluding `docs/*` would also exclude subfolders, so add them back.
    for flat in (each for each in overrides if each.overmatches and line.covers(each)):
        folder, _, name = flat.patterns[0].rpartition("/")
        if "*" in folder or not name.startswith("*"):
            continue
        below = replace(line, written=f"/{folder}/*/**/{name}".replace("//", "/"), spelling="")
        others = [x for x in overrides if x.overmatches != flat.overmatches and x.overlaps(below)]
        if not (line.overmatches or any(each.covers(below) for each in others)):
            yield below, others


def _proposal(group: _OwnerGroup, signal: Signal) -> Proposal:
    first = group.lines[0]
    owners = " and ".join(filter(None, [", ".join(first.owners[:-1]), first.owners[-1]]))
    owned = list(dict.fromkeys(line.written for line in group.lines))
    excepted = list(dict.fromkeys(line.written for line in group.later))
    excluded = [*first.overmatches, *(pattern for line in group.later for pattern in line.patterns)]
    files = [pattern for line in group.lines for pattern in line.patterns]
    everything = "everything else" if excepted else "everything"
    what = everything if "*" in files else _short_list(owned, 1, "")
    body = f"Changes to {_short_list(owned, _MAX_LISTED, '`')} are reviewed by {owners}."
    if excepted:
        body += f" Later lines take precedence for {_short_list(excepted, _MAX_LISTED, '`')}."
    record = Record(
        type="ownership",
        title=shorten(redact(f"{owners} own{'s' * (len(first.owners) == 1)} {what}")[0], 160),
        body=body,
        files=(*files, *(f"!{pattern}" for pattern in excluded)),
        confidence=0.9,
    )
    return Proposal(record, f"{signal.name} says who must review these paths")


def _short_list(paths: list[str], shown: int, quote: str) -> str:
    more = f" and {count(len(paths) - shown, 'more path')}" if len(paths) > shown else ""
    return ", ".join(f"{quote}{path}{quote}" for path in paths[:shown]) + more
