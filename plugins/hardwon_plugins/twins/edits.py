"""What a fix did: for each edit, the code that was wrong, the code around it, and the cure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from hardwon.plugin import FileChange
from hardwon_plugins.anchors.content import file_type
from hardwon_plugins.twins.code import NO_FUNCTION, Code, Function, is_name, phrases_of

REACH = 8  # How many lines on each side of an edit describe it.

_LONG, _MAX_LINES = 25, 100  # A long edit says little about one mistake, so it is a last resort.
_DATA = ("json", "yml", "yaml", "toml", "xml", "html", "cfg", "ini", "mod")  # Beside code, upkeep.
_MIN_MOVED = 3  # To move a line or two can be a fix.
_FADING = 0.75
_SUBJECT = 0.8
_STYLE = str.maketrans("", "", " \t{};'\"")
_OPENS_BODY = re.compile(r"=>|\bfunc(?:tion)?\b")
_IMPORT = re.compile(r'\s*(?:#\s*include|(?:import|from|use|using)\s|(?:\w+ )?"[\w./-]+"$)')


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
        written: All the lines that the fix wrote in `after`, in this edit or another.
    """

    def __init__(self, before: Code, after: Code, old: range, new: range, written: list[int]):
        self.before, self.after, self.new, self.path = before, after, new, after.path
        self.written, self.is_long = written, max(len(old), len(new)) > _LONG
        self.old = [number for number in old if before.tokens(number)]
        self.above = before.around(old.start - 1, -1, REACH)
        self.below = before.around(old.stop, 1, REACH)
        self.focus = self.old or [*self.above[:1], *self.below[:1]]
        self.removed, self.added = before.words(old), after.words(new)
        self.only_adds = Counter(self.removed) <= Counter([*self.added, "const", "var"])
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
        """The call that it wrapped, whose arguments it changed, or whose input it cleaned."""
        pairs = zip(self.removed, self.added, strict=False)
        first = next((n for n, (old, new) in enumerate(pairs) if old != new), 0)
        keeps = self.old and not any(map(is_name, self.fault))
        wraps = (keeps and self.added[first + 1 : first + 2] == ["("]) or "try" in self.cure
        rest = " ".join(self.removed[first:] or self.before.tokens(self.focus[-1]))
        calls = re.findall(r"(\w+) \(", rest) if wraps else []
        above = (n for n in self.above[2::-1] if not _OPENS_BODY.search(self.before.lines[n - 1]))
        code = " ".join([*self.before.words(above), *self.removed[:first]])
        for _ in range(code.count(")")):
            code = re.sub(r"\([^()]*\)", "", code)
        calls += re.findall(r"(\w+) \([^(]*$", code)
        for name in () if self.old else re.findall(r"(\w+) = [^=]*\b\1 ", " ".join(self.added)):
            calls += re.findall(rf"(\w+) \( {name} [,)]", " ".join(self.before.words(self.below)))
        call = next((name for name in calls if is_name(name) and name != self.function.name), "")
        alias = call and re.search(rf"(\w+) as {call}\b", self.before.text)
        return alias[1] if alias else call

    @cached_property
    def nearness(self) -> dict[str, float]:
        """How near to the edit each phrase of the old code stood, from 1 down to 0."""
        found = dict.fromkeys([*self.before.phrases(self.old), *self.call.split()], 1.0)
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
        code, numbers = (self.before, self.old) if self.old else (self.after, self.new)
        lines = [number for number in numbers if code.tokens(number)]
        blocks = ([code.lines[number - 1], *code.openers(number)] for number in lines)
        is_import = all(_IMPORT.match(own) or _IMPORT.match(top) for own, *_, top in blocks)
        if is_import or (self.old and self.added):
            return is_import and (self.only_adds or not self.added)
        functions = (code.function_at(lines[len(lines) // 2]), code.function_at(lines[0]))
        return any(each.lines and each.lines[0] >= lines[0] for each in functions)


def edits_of(files: Sequence[FileChange]) -> list[Edit]:
    """Return the edits that may correct a mistake: not those to comments or layout, nor moves."""
    stretches, removed, added = [], Counter[str](), Counter[str]()
    for file in [file for file in files if file_type(file.path) not in _DATA] or files:
        before, after = Code(file.path, file.before), Code(file.path, file.after)
        written = [line.number for _, lines in file.hunks for line in lines]
        for old, new in differences(before, after):
            gone, come = _texts(before, old), _texts(after, new)
            removed.update(gone)
            added.update(come)
            if file.before and file.after and max(len(old), len(new)) <= _MAX_LINES:
                stretches.append(({*gone, *come}, Edit(before, after, old, new, written)))
    moved = removed & added
    if moved.total() < _MIN_MOVED:
        moved.clear()
    edits = [e for texts, e in stretches if not texts <= moved.keys() and e.removed != e.added]
    edits = [edit for edit in edits if edit.focus and not edit.only_declares()]
    return [edit for edit in edits if not edit.is_long] or edits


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
