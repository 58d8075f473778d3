"""Finding duplicate, contradictory and overlapping records without comparing all pairs.

Records are grouped by subject, then by scope, and connected groups merge into one conflict. So
a thousand copies of a lesson make one conflict, not half a million.
"""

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

from hardwon import Record
from hardwon.kernel import Kernel, ancestors, seconds, terms
from hardwon.plugin import anchor_path, pattern_roots
from hardwon_plugins.upkeep.claims import Claim, claims_in, opening_text
from hardwon_plugins.upkeep.opposites import opposed_sides

Kind = Literal["duplicate", "contradiction", "overlap", "opposite"]

_MAX_SUBJECT = 12
_ANY = "\0any subject"
_UNSCOPED = "\0nowhere"
_FILLER = {"add", "fix", "new"}
EVENT_TYPES = ("team-note", "failure")  # These say what happened, and a thing can happen twice.


@dataclass(frozen=True)
class Conflict:
    """Records that should not all stand. It is advice: recall still shows each of them.

    Attributes:
        kind: `duplicate`, `contradiction`, `overlap`, or `opposite`, which is only a guess.
        ids: Two or more records, each at odds with at least one of the others.
        reason: What is wrong, and what to do about it.
    """

    kind: Kind
    ids: tuple[str, ...]
    reason: str

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "ids": list(self.ids), "reason": self.reason}


class _Lesson:
    """A record, with the subjects and scopes that it is grouped by."""

    def __init__(self, record: Record) -> None:
        self.record = record

    @cached_property
    def subject(self) -> list[str]:
        """Return the words of the title that say what it is about."""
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
    def _areas_and_routes(self) -> set[str]:
        routes = (re.sub(r"/[{:][^/]*", "/:", route.rstrip("/")) for route in self.record.routes)
        return {f"\0area {area}" for area in self.record.areas} | {f"\0route {r}" for r in routes}

    @cached_property
    def covers(self) -> set[str]:
        """Return its scope. Areas and routes count only if it names no file."""
        return self.places or self._areas_and_routes or {_UNSCOPED}

    @cached_property
    def within(self) -> set[str]:
        """Return every scope that contains part of it. It overlaps a lesson that `covers` one."""
        return self.covers.union(self._areas_and_routes, *map(_enclosing_places, self.places))


class _Statement(_Lesson):
    """A lesson that is compared by what it says. One with no scope applies everywhere."""

    @cached_property
    def within(self) -> set[str]:
        return _Lesson(self.record).within | {_UNSCOPED}


def overlap_test(record: Record) -> Callable[[Record], bool]:
    """Return a function that says whether a lesson applies to some of the same code as this one."""
    own = [_Statement(record)]
    return lambda other: any(_groups_across(own, [_Statement(other)]))


def _places(pattern: str) -> set[str]:
    """Convert a pattern to paths from the root, or to `*word` if it matches anywhere."""
    if "{" in pattern and "" not in (roots := pattern_roots(pattern)):
        return roots
    pattern = re.sub(r"\*+", "*", pattern.replace("**/", ""))
    place = pattern.strip("*/")
    return {place if "/" in pattern or not place else f"*{place}"}


def _enclosing_places(place: str) -> set[str]:
    """Return what contains a place: its folders, each name in its path, and `folder/*.suffix`."""
    folders, names = ancestors(place), place.lstrip("*").split("/")
    found = set(folders)
    stem, dot, suffix = names[-1].rpartition(".")
    if dot:
        names += [stem, f".{suffix}"]
        found |= {f"{folder}/*.{suffix}" for folder in folders[1:]}
    return found | {f"*{name}" for name in names}


_Keys = Callable[[_Lesson], list[str]]


class _Rule(NamedTuple):
    """Two lessons conflict if their scopes overlap and `one` and `other` give them a common key.

    Each function returns a lesson's keys, or an empty list if the rule does not apply to it.
    """

    kind: Kind
    one: _Keys
    other: _Keys
    reason: str


def _title_keys(lesson: _Lesson) -> list[str]:
    record = lesson.record
    title = re.sub(r"[\W_]+", "", record.title.casefold()) or record.title
    # A title that was cut from a longer text does not stand for the rest of it.
    rest = record.body if record.title.endswith("…") else ""
    return ["\0".join([record.type, title, record.command or "", rest])]


def _subject_keys(type: str, opposite: str) -> _Keys:
    """Return a key function that matches titles sharing two words, or the only word of either."""

    def keys(lesson: _Lesson) -> list[str]:
        if lesson.record.type != type:
            return []
        alone = [f"{word}, alone in a {opposite}" for word in lesson.subject]
        if len(lesson.subject) == 1:
            return [*alone, f"{lesson.subject[0]}, alone in a {type}"]
        return [*alone, *map(" ".join, itertools.combinations(lesson.subject, 2))]

    return keys


def _design_keys(lesson: _Lesson) -> list[str]:
    if (type := lesson.record.type) not in ("decision", "architecture") or not lesson.places:
        return []
    return [f"{type} {one} {other}" for one, other in itertools.combinations(lesson.subject, 2)]


def _decision_keys(lesson: _Lesson) -> list[str]:
    """Match a decision with any handover in its scope, and an architecture note only by file."""
    if lesson.record.type == "architecture":
        return [*lesson.places]
    return [_ANY] if lesson.record.type == "decision" and lesson.record.scoped else []


def _handover_keys(lesson: _Lesson) -> list[str]:
    """Return keys for a change of owner. CODEOWNERS lines nest by design, so they get none."""
    record = lesson.record
    if record.type != "ownership" or "codeowners" in (record.origin.source or "").lower():
        return []
    return [_ANY, *lesson.places] if record.scoped else []


def _owner_keys(lesson: _Lesson) -> list[str]:
    return [*lesson.places] if lesson.record.type == "ownership" else []


_REMEDY = "supersede the older one, or narrow their scopes"
_DUPLICATE = "these have the same type and title, and their scopes overlap; keep one"
_CONTRADICTION = (
    "a regression and a refuted hypothesis share a subject and a scope; "
    "revoke the one that is wrong, or narrow their scopes"
)
_TWO_OWNERS = f"these name owners for the same code; {_REMEDY}"
_OWNER_AND_DECISION = f"a change of owner and a design decision cover the same code; {_REMEDY}"
_TWO_DECISIONS = f"these decide one subject for the same files; {_REMEDY}"
_OPPOSITE = "these may say the opposite about the same code; if so, supersede the wrong one"
_regression_keys = _subject_keys("regression", "refuted")
_refuted_keys = _subject_keys("refuted", "regression")
_RULES = (
    _Rule("duplicate", _title_keys, _title_keys, _DUPLICATE),
    _Rule("contradiction", _regression_keys, _refuted_keys, _CONTRADICTION),
    _Rule("overlap", _owner_keys, _owner_keys, _TWO_OWNERS),
    _Rule("overlap", _handover_keys, _handover_keys, _TWO_OWNERS),
    _Rule("overlap", _handover_keys, _decision_keys, _OWNER_AND_DECISION),
    _Rule("overlap", _design_keys, _design_keys, _TWO_DECISIONS),
)


@contextlib.contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause garbage collection: a large store triggers passes over the heap that free nothing."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_gc_paused()
def find_conflicts(kernel: Kernel) -> list[Conflict]:
    """Return the conflicts among the active records and the unexpired proposals."""
    now = time.time()
    active, proposed = kernel.read(
        lambda index: (kernel.active_records(index, kernel.warn), index.records(status="proposed"))
    )
    proposed = [record for record in proposed if (seconds(record.expires) or now) >= now]
    return conflicts_among([*active, *proposed])


def conflicts_among(records: Sequence[Record]) -> list[Conflict]:
    """Return the conflicts among these records, ignoring any that another one supersedes."""
    replaced = {old for record in records for old in record.supersedes if old != record.id}
    # A record that names no repository is about this one, which is the one most often named.
    named = Counter(sorted(r.origin.repository for r in records if r.origin.repository))
    own = max(named, key=named.__getitem__, default=None)
    repositories = defaultdict(list)
    for record in records:
        if record.id not in replaced and record.type not in EVENT_TYPES:
            repositories[record.origin.repository or own].append(_Lesson(record))
    found: dict[tuple[str, ...], Conflict] = {}
    for rule in _RULES:
        matched = (
            each for lessons in repositories.values() for each in _conflicting_groups(rule, lessons)
        )
        for ids in sorted(_merge_groups(matched)):
            found.setdefault(ids, Conflict(rule.kind, ids, rule.reason))
    opposed = (each for lessons in repositories.values() for each in _opposed_groups(lessons))
    for ids in sorted(_merge_groups(opposed)):
        found.setdefault(ids, Conflict("opposite", ids, _OPPOSITE))
    return list(found.values())


def _opposed_groups(lessons: Sequence[_Lesson]) -> Iterator[list[_Lesson]]:
    """Yield groups in which each lesson seems to say the opposite of another in its scope."""
    claims: dict[_Lesson, tuple[Claim, ...]] = {
        _Statement(each.record): claims_in(opening_text(each.record)) for each in lessons
    }
    for against, in_favour in opposed_sides(claims):
        yield from _groups_across(against, in_favour)


def _groups_across(one: Sequence[_Lesson], other: Sequence[_Lesson]) -> Iterator[list[_Lesson]]:
    yield from _overlapping_groups(one, other)
    yield from _overlapping_groups(other, one)


def _conflicting_groups(rule: _Rule, lessons: Sequence[_Lesson]) -> Iterator[list[_Lesson]]:
    """Yield groups in which each lesson conflicts with at least one other."""
    ones = _lessons_by_key(lessons, rule.one)
    if rule.one is rule.other:
        # Titles that share many words match under many keys, so drop the repeats.
        for same in {tuple(same) for same in ones.values() if len(same) > 1}:
            yield from _overlapping_groups(same, same)
    else:
        others = _lessons_by_key(lessons, rule.other)
        for one, other in {(tuple(ones[k]), tuple(others[k])) for k in ones.keys() & others}:
            yield from _groups_across(one, other)


def _lessons_by_key(lessons: Iterable[_Lesson], keys: _Keys) -> dict[str, list[_Lesson]]:
    by_key = defaultdict(list)
    for lesson in lessons:
        for key in keys(lesson):
            by_key[key].append(lesson)
    return by_key


def _overlapping_groups(
    outer: Iterable[_Lesson], inner: Iterable[_Lesson]
) -> Iterator[list[_Lesson]]:
    covering: dict[str, dict[frozenset[str], list[_Lesson]]] = defaultdict(dict)
    for lesson in outer:
        for scope in lesson.covers:
            covering[scope].setdefault(lesson.excluded, []).append(lesson)
    scopes, covered = set(covering), defaultdict(list)
    for lesson in inner:
        for scope in lesson.within & scopes:
            covered[scope].append(lesson)
    for scope, held in covered.items():
        # Lessons with exactly the same scope overlap, whatever each excludes.
        if peers := [lesson for lesson in held if scope in lesson.covers]:
            yield [*itertools.chain(*covering[scope].values()), *peers]
        narrower = [lesson for lesson in held if scope not in lesson.covers]
        for excluded, lessons in covering[scope].items():
            if inside := [each for each in narrower if each.within.isdisjoint(excluded)]:
                yield lessons + inside


def _merge_groups(matched: Iterable[list[_Lesson]]) -> Iterator[tuple[str, ...]]:
    """Merge the groups that share a lesson, and return the ids in each merged group."""
    groups: dict[str, set[str]] = {}
    for group in matched:
        ids = {lesson.record.id for lesson in group}
        largest = max((groups.setdefault(each, {each}) for each in ids), key=len)
        for each in ids:
            if groups[each] is not largest:
                largest |= groups[each]
                groups.update(dict.fromkeys(groups[each], largest))
    distinct = {id(group): group for group in groups.values() if len(group) > 1}
    return (tuple(sorted(group)) for group in distinct.values())
