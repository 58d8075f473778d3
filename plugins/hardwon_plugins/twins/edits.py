"""What a fix did: for each edit, the code that was wrong, the code around it, and the cure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from hardwon.plugin import FileChange
from hardwon_plugins.twins.code import NO_FUNCTION, Code, Function, is_name, phrases_of

REACH = 8  # How many lines on each side of an edit describe it.

_MAX_LINES = 25  # A longer edit rewrites code, and says little about one mistake.
_MIN_MOVED = 3  # To move a line or two can be a fix.
_FADING = 0.75
_SUBJECT = 0.8
_STYLE = str.maketrans("", "", " \t{};'\"")
_IMPORT = re.compile(r'\s*(?:(?:#\s*include|import|from|use|using)\b|(?:\w+ )?"[\w./-]+"$)')


def fading(distance: float) -> float:
    """Return how much a line counts that is this far from the one in question."""
    return float(_FADING**distance)


class Edit:
    """One edit of a fix.

    Attributes:
        old: The lines of code that it changed or deleted, in the file `before`.
        new: The lines that took their place, in the file `after`.
        above: The lines of code above it in `before`, nearest first. `below` is alike.
        focus: The lines that were wrong: `old`, or else the two that the new ones went between.
        fault: The phrases that it took away.
        cure: The phrases that it brought.
    """

    def __init__(self, before: Code, after: Code, old: range, new: range) -> None:
        self.before, self.after, self.new, self.path = before, after, new, after.path
        self.old = [number for number in old if before.tokens(number)]
        self.above = before.around(old.start - 1, -1, REACH)
        self.below = before.around(old.stop, 1, REACH)
        self.focus = self.old or [*self.above[:1], *self.below[:1]]
        self.removed = [token for number in old for token in before.tokens(number)]
        self.added = [token for number in new for token in after.tokens(number)]
        self.fault = before.phrases(old) - phrases_of(self.added)
        near = before.phrases([*self.above[:3], *self.below[:3]])
        self.cure = after.phrases(new) - phrases_of(self.removed) - near

    @cached_property
    def function(self) -> Function:
        """The function that it was made in."""
        first, last = map(self.before.function_at, (self.focus[0], self.focus[-1]))
        return first if self.old or first == last else NO_FUNCTION

    @cached_property
    def call(self) -> str:
        """The name of the innermost call whose arguments it changed, if it was that precise."""
        pairs = zip(self.removed, self.added, strict=False)
        first = next((n for n, (old, new) in enumerate(pairs) if old != new), 0)
        depth = 0
        for position in range(first - 1, 0, -1):
            depth += {")": 1, "(": -1}.get(self.removed[position], 0)
            if depth < 0:
                return name if is_name(name := self.removed[position - 1]) else ""
        return ""

    @cached_property
    def nearness(self) -> dict[str, float]:
        """How near to the edit each phrase of the old code stood, from 1 down to 0."""
        found = dict.fromkeys(self.before.phrases(self.old), 1.0)
        # A line that sets or uses what the edit mentions is part of the mistake, even from afar.
        subjects = set(filter(is_name, [*self.removed, *self.added]))
        for side in (self.above, self.below):
            for distance, number in enumerate(side, 1 if self.old else 0):
                tokens, near = self.before.tokens(number), fading(distance)
                if subjects.intersection(tokens):
                    near = max(near, _SUBJECT * fading(distance // 3))
                if self.function.lines and number not in self.function.lines:
                    break
                for phrase in phrases_of(tokens):
                    found[phrase] = max(found.get(phrase, 0), near)
        return found

    @property
    def is_pointed(self) -> bool:
        """Whether it mends a few lines in place or inserts a few, and so shows the mistake."""
        kept = (Counter(self.removed) & Counter(self.added)).total()
        mends = len(self.removed) <= 4 or kept >= 0.4 * len(self.removed)
        if self.old and self.old[0] in self.function.lines[:1] and len(self.function.lines) > 1:
            return False  # Many functions share a signature, and little else.
        return bool(self.added) and mends and len(self.old) <= 3 and len(self.new) <= 8

    def only_declares(self) -> bool:
        """Return whether it only adds or drops imports, or adds a function."""
        if self.old and self.added:
            return False
        code, numbers = (self.before, self.old) if self.old else (self.after, self.new)
        lines = [number for number in numbers if code.tokens(number)]
        if all(_IMPORT.match(code.lines[number - 1]) for number in lines):
            return True
        functions = (code.function_at(lines[len(lines) // 2]), code.function_at(lines[0]))
        return any(each.lines and each.lines[0] >= lines[0] for each in functions)


def edits_of(files: Sequence[FileChange]) -> list[Edit]:
    """Return the edits that may correct a mistake: not those to comments or layout, nor moves."""
    stretches, removed, added = [], Counter[str](), Counter[str]()
    for file in files:
        before, after = Code(file.path, file.before), Code(file.path, file.after)
        for old, new in differences(before, after):
            gone, come = _texts(before, old), _texts(after, new)
            removed.update(gone)
            added.update(come)
            if file.before and file.after and max(len(old), len(new)) <= _MAX_LINES:
                stretches.append(({*gone, *come}, Edit(before, after, old, new)))
    moved = removed & added
    if moved.total() < _MIN_MOVED:
        moved.clear()
    edits = (edit for texts, edit in stretches if not texts <= moved.keys())
    return [e for e in edits if e.removed != e.added and e.focus and not e.only_declares()]


def differences(before: Code, after: Code) -> Iterator[tuple[range, range]]:
    """Yield the lines whose code differs in more than style, as they were and as they are."""
    old, new = ("\n".join([*code.lines, ""]).translate(_STYLE) for code in (before, after))
    shift = 0
    for removed, added in FileChange("", "", lambda: (old, new)).hunks:
        start = removed[0].number if removed else added[0].number - shift
        yield range(start, start + len(removed)), range(start + shift, start + shift + len(added))
        shift += len(added) - len(removed)


def _texts(code: Code, numbers: range) -> list[str]:
    return [text for number in numbers if len(text := code.lines[number - 1].strip()) > 2]
