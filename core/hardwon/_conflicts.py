"""Records that repeat, contradict or overtake each other, found without comparing all pairs.

Records are filed by subject, then by scope, and those that meet are joined into one conflict. So
a thousand copies of a lesson make one conflict, not half a million.
"""

from __future__ import annotations

import itertools
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hardwon._gate import active_records
from hardwon._matching import ancestors, anchor_path, pattern_roots
from hardwon._record import Record
from hardwon._time import seconds
from hardwon._words import terms

if TYPE_CHECKING:
    from hardwon._store import Store

Kind = Literal["duplicate", "contradiction", "overlap"]

_MAX_SUBJECT = 12
_FILLER = {"add", "fix", "new"}
_DESIGN = ("decision", "architecture")


@dataclass(frozen=True)
class Conflict:
    """Records that should not all stand. It is advice: recall still shows each of them.

    Attributes:
        kind: `duplicate`, `contradiction` or `overlap`.
        ids: Two or more records, each at odds with at least one of the others.
        reason: What is wrong, and what to do about it.
    """

    kind: Kind
    ids: tuple[str, ...]
    reason: str

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "ids": list(self.ids), "reason": self.reason}


class _Lesson:
    """A record, with the keys that it is filed under."""

    def __init__(self, record: Record, repository: str | None) -> None:
        self.record = record
        self.repository = repository

    @cached_property
    def subject(self) -> list[str]:
        """The words of the title that say what it is about."""
        words = (w for w in terms(self.record.title) if len(w) >= (3 if w.isascii() else 2))
        kept = [word.removesuffix("s") for word in words if word not in _FILLER]
        return sorted(set(kept[:_MAX_SUBJECT]))

    @cached_property
    def places(self) -> set[str]:
        found = {place for pattern in self.record.files for place in _places(pattern)}
        for anchor in self.record.anchors:
            path = anchor_path(anchor)
            found.add(f"{path}/{anchor[len(path) :]}".rstrip("/"))
        return found

    @cached_property
    def _broadly(self) -> set[str]:
        routes = (re.sub(r"/[{:][^/]*", "/:", route.rstrip("/")) for route in self.record.routes)
        return {f"\0area {area}" for area in self.record.areas} | {f"\0route {r}" for r in routes}

    @cached_property
    def covers(self) -> set[str]:
        """Its scope. Areas and routes count only where it names no file."""
        return self.places or self._broadly or {"\0nowhere"}

    @cached_property
    def within(self) -> set[str]:
        """Every scope that holds some of it. Two overlap if one `covers` what the other is in."""
        return self.covers.union(self._broadly, *map(_around, self.places))


def _places(pattern: str) -> set[str]:
    """A pattern as paths from the root, or as `*word` for one that matches anywhere."""
    if "{" in pattern and "" not in (roots := pattern_roots(pattern)):
        return roots
    pattern = re.sub(r"\*+", "*", pattern.replace("**/", ""))
    place = pattern.strip("*/")
    return {place if "/" in pattern or not place else f"*{place}"}


def _around(place: str) -> set[str]:
    """The places that hold this one: its folders, any name in its path, and `folder/*.suffix`."""
    folders, names = ancestors(place), place.lstrip("*").split("/")
    found = set(folders)
    stem, dot, suffix = names[-1].rpartition(".")
    if dot:
        names += [stem, f".{suffix}"]
        found |= {f"{folder}/*.{suffix}" for folder in folders[1:]}
    return found | {f"*{name}" for name in names}


_Keys = Callable[[_Lesson], Iterable[Hashable]]


class _Rule(NamedTuple):
    """A lesson that `one` files and a lesson that `other` files conflict where their scopes meet.

    Each returns the subjects that it files a lesson under, or nothing.
    """

    kind: Kind
    one: _Keys
    other: _Keys
    reason: str


def _title(lesson: _Lesson) -> list[Hashable]:
    record = lesson.record
    title = "".join(re.findall(r"[^\W_]", record.title.casefold())) or record.title
    # A title that was cut from a longer text does not stand for the rest of it.
    return [(record.type, title, record.command, record.title.endswith("…") and record.body)]


def _subjects(type: str) -> _Keys:
    """Keys that a regression and a refutation share if their titles share two words.

    One word is enough where it is all that either title has.
    """

    def keys(lesson: _Lesson) -> Iterator[Hashable]:
        if lesson.record.type == type:
            yield from itertools.combinations(lesson.subject, 2)
            for word in lesson.subject:
                yield word, type == "refuted"
                if len(lesson.subject) == 1:
                    yield word, type != "refuted"

    return keys


def _design(lesson: _Lesson) -> Iterable[Hashable]:
    counts = lesson.record.type in _DESIGN and lesson.places
    return itertools.combinations(lesson.subject, 2) if counts else ()


def _decision(lesson: _Lesson) -> list[Hashable]:
    return [""] if lesson.record.type in _DESIGN and lesson.record.scoped else []


def _owner(lesson: _Lesson) -> list[Hashable]:
    return [""] if lesson.record.type == "ownership" and lesson.record.scoped else []


def _handover(lesson: _Lesson) -> list[Hashable]:
    """The lines of a CODEOWNERS file nest by design, and say how things are, not what changed."""
    listed = "codeowners" in (lesson.record.origin.source or "").lower()
    return [] if listed else _owner(lesson)


def _owned(lesson: _Lesson) -> list[Hashable]:
    return [*lesson.record.files] if lesson.record.type == "ownership" else []


_NEWER = "supersede the older one, or narrow their scopes"
_TWO_OWNERS = f"these name owners for the same code; {_NEWER}"
_RULES = (
    _Rule(
        "duplicate",
        *(_title, _title),
        "these have the same type and title, and their scopes overlap; keep one",
    ),
    _Rule(
        "contradiction",
        *(_subjects("regression"), _subjects("refuted")),
        "a regression and a refuted hypothesis share a subject and a scope; "
        "revoke the one that is wrong, or narrow their scopes",
    ),
    _Rule("overlap", _owned, _owned, _TWO_OWNERS),
    _Rule("overlap", _handover, _owner, _TWO_OWNERS),
    _Rule(
        "overlap",
        *(_handover, _decision),
        f"a change of owner and a design decision cover the same code; {_NEWER}",
    ),
    _Rule("overlap", _design, _design, f"these decide one subject for the same files; {_NEWER}"),
)


def find_conflicts(store: Store) -> list[Conflict]:
    """The conflicts among the active records and the proposals that could still become so."""
    now = time.time()
    waiting = store.read(lambda index: index.records(status="proposed"))
    waiting = [record for record in waiting if (seconds(record.expires) or now) >= now]
    return conflicts_among([*active_records(store), *waiting])


def conflicts_among(records: Sequence[Record]) -> list[Conflict]:
    """The conflicts among these records, less any that one of them offers to supersede."""
    replaced = {old for record in records for old in record.supersedes if old != record.id}
    # A record that names no repository is about this one, which is the one most often named.
    named = Counter(sorted(r.origin.repository for r in records if r.origin.repository))
    own = max(named, key=named.__getitem__, default=None)
    lessons = [_Lesson(r, r.origin.repository or own) for r in records if r.id not in replaced]
    found: dict[tuple[str, ...], Conflict] = {}
    for rule in _RULES:
        for ids in sorted(_joined(_meetings(rule, lessons))):
            found.setdefault(ids, Conflict(rule.kind, ids, rule.reason))
    return list(found.values())


def _meetings(rule: _Rule, lessons: Sequence[_Lesson]) -> Iterator[list[_Lesson]]:
    """Sets of lessons in which each conflicts with one of the others."""
    ones = _filed(lessons, rule.one)
    others = ones if rule.other is rule.one else _filed(lessons, rule.other)
    # Titles that share many words meet under many subjects, and once is enough.
    pairs = {(tuple(ones[key]), tuple(others[key])) for key in ones.keys() & others.keys()}
    for one, other in pairs:
        if one != other:
            yield from _covering(other, one)
        if one != other or len(one) > 1:
            yield from _covering(one, other)


def _filed(lessons: Iterable[_Lesson], keys: _Keys) -> dict[Hashable, list[_Lesson]]:
    filed = defaultdict(list)
    for lesson in lessons:
        for key in keys(lesson):
            filed[lesson.repository, key].append(lesson)
    return dict(filed)


def _covering(outer: Iterable[_Lesson], inner: Iterable[_Lesson]) -> Iterator[list[_Lesson]]:
    covering, covered = defaultdict(list), defaultdict(list)
    for lesson in outer:
        for scope in lesson.covers:
            covering[scope].append(lesson)
    scopes = set(covering)
    for lesson in inner:
        for scope in lesson.within & scopes:
            covered[scope].append(lesson)
    return (covering[scope] + held for scope, held in covered.items())


def _joined(meetings: Iterable[list[_Lesson]]) -> Iterator[tuple[str, ...]]:
    """The ids in each set of lessons that are connected by any chain of meetings."""
    groups: dict[str, set[str]] = {}
    for meeting in meetings:
        ids = {lesson.record.id for lesson in meeting}
        largest = max((groups.setdefault(each, {each}) for each in ids), key=len)
        for each in ids:
            if groups[each] is not largest:
                largest |= groups[each]
                groups.update(dict.fromkeys(groups[each], largest))
    distinct = {id(group): group for group in groups.values() if len(group) > 1}
    return (tuple(sorted(group)) for group in distinct.values())
