"""Reading a place that looks like the fixed code, to see whether it still has the mistake."""

import os
import re
from collections.abc import Container, Iterable
from functools import cached_property

from hardwon_plugins.twins.code import Code, is_name, name_likeness
from hardwon_plugins.twins.likeness import Like, Phrases

MAX_SURE_EDITS = 4
SURE_SHARE = 0.33

_GUARDS = {"try", "finally", "defer"}
_ACTS = r"(\w+)(?= \()|(?:\.|->) (\w+)|\b([A-Z][A-Z\d_]+)\b"  # Calls, members and constants.
_CURED = 0.7
_NEARBY = 1.2
_RARE = 2.08  # The weight of a name that stands on 40 lines.
_ENOUGH = 0.75


def closeness(like: Like) -> float:
    """Return a factor for the folder: parallel modules usually stand side by side."""
    return _NEARBY if os.path.dirname(like.path) == os.path.dirname(like.edit.path) else 1


class Suspect:
    """A line that resembles an edit's old code, in its file."""

    def __init__(self, like: Like, code: Code, phrases: Phrases, ignored: Container[int]) -> None:
        self.like, self.code, self.edit, self.line = like, code, like.edit, like.line
        self.function, self._phrases = code.function_at(like.line), phrases
        # Rare names lead to the area. The line in it that is most like the wrong one is the place.
        lines = [n for n in self._near(4) if n not in ignored and code.names(n)] or [self.line]
        best = max(lines, key=lambda n: (self._calls(n), self._fit(n), -abs(n - like.line)))
        self.fit, self.makes_the_call = self._fit(best), self._calls(best)
        if self.fit >= 0.5 or self.makes_the_call or self.line not in lines:
            self.line, self.function = best, code.function_at(best)

    def _fit(self, number: int) -> float:
        """Return how like one of the wrong lines this one is, from 0 to 1."""
        here = self.code.phrases([number])
        wrong = (self.edit.before.phrases([each]) for each in self.edit.focus)
        named = (there for there in wrong if any(map(is_name, there)))
        return max((2 * len(here & there) / (len(here) + len(there)) for there in named), default=0)

    def _near(self, count: int) -> list[int]:
        """Return the lines of code up to this far away, within the function."""
        lines = {n for step in (-1, 1) for n in self.code.around(self.line, step, count + 1)}
        return sorted(n for n in lines if n in self.function.lines or not self.function.lines)

    def _part_of(self, phrases: Iterable[str], lines: Iterable[int]) -> float:
        """Return the part of some phrases, by weight, that stands on these lines."""
        weights = {phrase: self._phrases.weight(phrase) or 0.2 for phrase in sorted(phrases)}
        present = self.code.phrases(lines)
        found = sum(weight for phrase, weight in weights.items() if phrase in present)
        return found and found / sum(weights.values())

    @cached_property
    def faulty(self) -> float:
        """The part of what the fix took away that is still here."""
        return self._part_of(self.edit.fault, self._near(len(self.edit.old) - 1))

    @cached_property
    def cured(self) -> float:
        """The part of what the fix brought that is here already."""
        cure, near = self.edit.cure, self._near(3 + len(self.edit.new))
        if "try" in cure and self.edit.call:
            return any(re.match(r"try\b", line) for line in self.code.openers(self.line))
        part = max(self._part_of(cure, near), self._part_of(filter(is_name, cure), near))
        return part / 2 if self.faulty > 0.5 and not self.edit.only_adds else part

    @cached_property
    def namesake(self) -> float:
        """How like the fixed function's name this one's is, or 0 for that function itself."""
        name, fixed = self.function.name, self.edit.function.name
        is_itself = (name, self.code.path) == (fixed, self.edit.path)
        return 0 if is_itself else name_likeness(name, fixed)

    @cached_property
    def repeats_a_line(self) -> bool:
        """Whether this line is, token for token, one of those that were wrong."""
        return self.code.tokens(self.line) in map(self.edit.before.tokens, self.edit.focus)

    def _calls(self, number: int) -> bool:
        """Return whether a line makes the call that the fix mended."""
        call, here = self.edit.call, self.code.phrases([number])
        is_other = f". {call}" in here and f"{call} as " in self.edit.before.text
        defines = (call, number) == (self.function.name, self.function.lines.start)
        return f"{call} (" in here and not (is_other or defines or f"function {call}" in here)

    @cached_property
    def has_evidence(self) -> bool:
        """Whether the line itself is like what was wrong. Like surroundings are not enough."""
        edit, here = self.edit, self.code.phrases([self.line])
        defined = self.function.name if self.line == self.function.lines.start else ""
        names = self.code.names(self.line) - {defined}
        if edit.is_long and self.like.share < SURE_SHARE:
            return False
        if self.repeats_a_line:
            return bool(names or edit.fault & here) and (len(here) > 3 or self.like.share >= 0.2)
        if not names or (edit.call and edit.only_adds and not self.makes_the_call):
            return False
        wrong, weight = names & {edit.call, *edit.before.names(*edit.focus)}, self._phrases.weight
        acts = {n for n in names if f"{n} (" in here or n in edit.fault}
        rare = {n for n in names if edit.nearness.get(n, 0) > 0.5 and weight(n) > _RARE}
        worth = self.fit + 3 * self.like.share + 0.2 * self.makes_the_call
        worth += 0.4 if rare & acts else 0.2 if rare & wrong else 0
        return bool(wrong or rare & acts or self.fit >= 0.65) and worth >= _ENOUGH

    def is_sure(self, edits: int) -> bool:
        """Return whether to name it unasked. In a fix of many edits, most are only consequences."""
        edit, share = self.edit, self.like.share
        if edits > MAX_SURE_EDITS or share < SURE_SHARE or self.fit < 0.7 or self.cured > 0.2:
            return False
        if edits <= 2 and self.namesake == 1 and share >= 0.55 and self.fit >= 0.9:
            return True  # It is a copy of the fixed function, as in a parallel backend.
        if not edit.is_pointed or (edits > 1 and not self.function.lines):
            return False
        if edit.fault:
            return self.faulty >= 0.9
        beside = [self.code.tokens(number) for number in self._near(2)]
        same = all(edit.before.tokens(number) in beside for number in edit.focus)
        return edits == 1 and same and share >= 0.45

    def why(self, shown: str) -> str:
        """Say what speaks for this place. Only names in `shown` are quoted, so no secret is."""
        edit, quotable = self.edit, set(re.findall(r"\w+", shown))
        here = self.code.names(self.line) & quotable & self.like.shared.keys()
        names = sorted(here, key=lambda name: (-self.like.shared[name], name))
        what = "that the fix changed" if edit.old else "beside which the fix added code"
        if self.repeats_a_line:
            reasons = [f"has the same line {what}"]
        elif taken := [name for name in names if name in edit.fault]:
            reasons = [f"still has {_listed(taken)}, which the fix took away"]
        elif self.makes_the_call and edit.call in quotable:
            reasons = [f"calls `{edit.call}`, as the fixed code does"]
        elif names and self.fit < 0.5:
            return f"It only shares {_listed(names)} with the fixed code."
        else:
            reasons = [f"has a line like the one {what}"]
        if self.namesake >= 0.5:
            reasons.append(f"is in a namesake of `{edit.function.name}`")
        # A variable or a type that the fix needed is not what this place lacks.
        acts = re.findall(_ACTS + r"|(\w+)(?= [:=] (?!\4))" * bool(edit.call), " ".join(edit.added))
        brought = edit.after.names(*edit.new) & {"".join(each) for each in acts}
        near = {*self.code.words(self._near(3 + len(edit.new))), self.function.name}
        absent = (edit.cure & _GUARDS or edit.cure & brought) & quotable - near
        if lacking := sorted(absent, key=lambda name: (-self._phrases.weight(name), name)):
            reasons.append(f"has no {_listed(lacking[:2], 'or')} nearby")
        return f"It {'; it '.join(reasons)}."

    @cached_property
    def score(self) -> float:
        """How likely it is to be a twin, on no fixed scale. It is 0 if that is ruled out."""
        fixed, here = self.edit.function.name, self.code.phrases(self.function.lines)
        calls_it = f"{fixed} (" in here and fixed != self.function.name
        inherits = calls_it and self.faulty < 0.5 and not self.repeats_a_line
        if inherits or self.cured >= _CURED or not self.has_evidence:
            return 0
        score = self.like.score * closeness(self.like) * (1 - self.cured) * (1 + self.namesake)
        return score * (0.5 + max(self.fit, self.makes_the_call))


def _listed(names: list[str], word: str = "and") -> str:
    *first, last = (f"`{name}`" for name in names[:3])
    return f"{', '.join(first)} {word} {last}" if first else last
