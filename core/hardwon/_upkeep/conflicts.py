"""Records that repeat, contradict or overtake each other, found without comparing all pairs.

Records are filed by subject, then by scope, and those that meet are joined into one conflict. So
a thousand copies of a lesson make one conflict, not half a million.
"""

from __future__ import annotations

import contextlib
import gc
import itertools
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hardwon._base.time import seconds
from hardwon._model.matching import ancestors, anchor_path, pattern_roots
from hardwon._model.record import Record
from hardwon._recall.recaller import Recaller
from hardwon._recall.terms import terms

Kind = Literal["duplicate", "contradiction", "overlap"]

_MAX_SUBJECT = 12
_ANY = "\0any subject"
_FILLER = {"add", "fix", "new"}
_LOGS = ("team-note", "failure")  # These say what happened, and a thing can happen twice.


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

    def __init__(self, record: Record) -> None:
        self.record = record

    @cached_property
    def subject(self) -> list[str]:
        """The words of the title that say what it is about."""
        words = (w for w in terms(self.record.title) if len(w) >= (3 if w.isascii() else 2))
        kept = [word.removesuffix("s") for word in words if word not in _FILLER]
        return sorted(set(kept[:_MAX_SUBJECT]))

    @cached_property
    def places(self) -> set[str]:
        found = {place for each in self.record.files if each[0] != "!" for place in _places(each)}
        for anchor in self.record.anchors:
            path = anchor_path(anchor)
            found.add(f"{path}/{anchor[len(path) :]}".rstrip("/"))
        return found

    @cached_property
    def excluded(self) -> frozenset[str]:
        patterns = (each[1:] for each in self.record.files if each[0] == "!")
        return frozenset(place for pattern in patterns for place in _places(pattern))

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


_Keys = Callable[[_Lesson], list[str]]


class _Rule(NamedTuple):
    """A lesson that `one` files and a lesson that `other` files conflict where their scopes meet.

    Each returns the subjects that it files a lesson under, or nothing.
    """

    kind: Kind
    one: _Keys
    other: _Keys
    reason: str


def _title(lesson: _Lesson) -> list[str]:
    record = lesson.record
    title = re.sub(r"[\W_]+", "", record.title.casefold()) or record.title
    # A title that was cut from a longer text does not stand for the rest of it.
    rest = record.body if record.title.endswith("…") else ""
    return ["\0".join([record.type, title, record.command or "", rest])]


def _subjects(type: str, opposite: str) -> _Keys:
    """Keys that two titles share if they share two words, or one that is all that either has."""

    def keys(lesson: _Lesson) -> list[str]:
        if lesson.record.type != type:
            return []
        alone = [f"{word}, alone in a {opposite}" for word in lesson.subject]
        if len(lesson.subject) == 1:
            return [*alone, f"{lesson.subject[0]}, alone in a {type}"]
        return [*alone, *map(" ".join, itertools.combinations(lesson.subject, 2))]

    return keys


def _design(lesson: _Lesson) -> list[str]:
    if (type := lesson.record.type) not in ("decision", "architecture") or not lesson.places:
        return []
    return [f"{type} {one} {other}" for one, other in itertools.combinations(lesson.subject, 2)]


def _decision(lesson: _Lesson) -> list[str]:
    """A decision meets any handover in its scope. A note meets only one of its very files."""
    if lesson.record.type == "architecture":
        return [*lesson.places]
    return [_ANY] if lesson.record.type == "decision" and lesson.record.scoped else []


def _handover(lesson: _Lesson) -> list[str]:
    """The lines of a CODEOWNERS file nest by design, and say how things are, not what changed."""
    record = lesson.record
    if record.type != "ownership" or "codeowners" in (record.origin.source or "").lower():
        return []
    return [_ANY, *lesson.places] if record.scoped else []


def _owned(lesson: _Lesson) -> list[str]:
    return [*lesson.places] if lesson.record.type == "ownership" else []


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
        *(_subjects("regression", "refuted"), _subjects("refuted", "regression")),
        "a regression and a refuted hypothesis share a subject and a scope; "
        "revoke the one that is wrong, or narrow their scopes",
    ),
    _Rule("overlap", _owned, _owned, _TWO_OWNERS),
    _Rule("overlap", _handover, _handover, _TWO_OWNERS),
    _Rule(
        "overlap",
        *(_handover, _decision),
        f"a change of owner and a design decision cover the same code; {_NEWER}",
    ),
    _Rule("overlap", _design, _design, f"these decide one subject for the same files; {_NEWER}"),
)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A large store's records set off passes over the host's whole heap, which free nothing."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
def find_conflicts(recaller: Recaller) -> list[Conflict]:
    """The conflicts among the active records and the proposals that could still become so."""
    now, store = time.time(), recaller.store
    active, waiting = store.read(
        lambda index: (recaller.active_records(index, store.warn), index.records(status="proposed"))
    )
    waiting = [record for record in waiting if (seconds(record.expires) or now) >= now]
    return conflicts_among([*active, *waiting])


def conflicts_among(records: Sequence[Record]) -> list[Conflict]:
    """The conflicts among these records, less any that one of them offers to supersede."""
    replaced = {old for record in records for old in record.supersedes if old != record.id}
    # A record that names no repository is about this one, which is the one most often named.
    named = Counter(sorted(r.origin.repository for r in records if r.origin.repository))
    own = max(named, key=named.__getitem__, default=None)
    repositories = defaultdict(list)
    for record in records:
        if record.id not in replaced and record.type not in _LOGS:
            repositories[record.origin.repository or own].append(_Lesson(record))
    found: dict[tuple[str, ...], Conflict] = {}
    for rule in _RULES:
        meetings = (each for lessons in repositories.values() for each in _meetings(rule, lessons))
        for ids in sorted(_joined(meetings)):
            found.setdefault(ids, Conflict(rule.kind, ids, rule.reason))
    return list(found.values())


def _meetings(rule: _Rule, lessons: Sequence[_Lesson]) -> Iterator[list[_Lesson]]:
    """Sets of lessons in which each conflicts with one of the others."""
    mutual = rule.one is rule.other
    ones = _keyed(lessons, rule.one)
    others = ones if mutual else _keyed(lessons, rule.other)
    counts = Counter(itertools.chain.from_iterable(ones.values()))
    # Most subjects have a single lesson, and are not worth a list.
    shared = {key for keys in others.values() for key in keys if counts.get(key, 0) > mutual}
    sides = _filed(ones, shared), _filed(others, shared)
    # Titles that share many words meet under many subjects, and once is enough.
    for one, other in {(tuple(sides[0][key]), tuple(sides[1][key])) for key in shared}:
        yield from _covering(one, other)
        if not mutual:
            yield from _covering(other, one)


def _keyed(lessons: Iterable[_Lesson], keys: _Keys) -> dict[_Lesson, list[str]]:
    return {lesson: found for lesson in lessons if (found := keys(lesson))}


def _filed(keyed: dict[_Lesson, list[str]], wanted: set[str]) -> dict[str, list[_Lesson]]:
    filed = defaultdict(list)
    for lesson, keys in keyed.items():
        for key in wanted.intersection(keys):
            filed[key].append(lesson)
    return filed


def _covering(outer: Iterable[_Lesson], inner: Iterable[_Lesson]) -> Iterator[list[_Lesson]]:
    covering: dict[str, dict[frozenset[str], list[_Lesson]]] = defaultdict(dict)
    for lesson in outer:
        for scope in lesson.covers:
            covering[scope].setdefault(lesson.excluded, []).append(lesson)
    scopes, covered = set(covering), defaultdict(list)
    for lesson in inner:
        for scope in lesson.within & scopes:
            covered[scope].append(lesson)
    for scope, held in covered.items():
        # Lessons that are filed under the very same scope overlap, whatever each leaves out.
        if peers := [lesson for lesson in held if scope in lesson.covers]:
            yield [*itertools.chain(*covering[scope].values()), *peers]
        narrower = [lesson for lesson in held if scope not in lesson.covers]
        for excluded, lessons in covering[scope].items():
            if inside := [each for each in narrower if each.within.isdisjoint(excluded)]:
                yield lessons + inside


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
