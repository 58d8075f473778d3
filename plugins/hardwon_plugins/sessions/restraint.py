"""Limiting what a session sends only because a lesson's scope covers a file."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from hardwon import Hit, Record, plugin
from hardwon.kernel import Candidate, Index, Term, best_fitting, fitting_by_text, narrowness
from hardwon.plugin import names_exactly, severity_rank
from hardwon_plugins.sessions.state import SessionState

_PER_SCOPE = 5
_MAX_TASK_IDS = 100
_RARE = 8  # A name that a file uses more often does not point to one part of it.
_ON_CODE = frozenset(("cue", "forbid", "require", "match", "protect", "together"))


def knows_its_code(record: Record) -> bool:
    """Return whether a lesson has a cue or a guard in force that says when code calls for it."""
    return record.guards_approved and not all(map(_ON_CODE.isdisjoint, record.guards))


def bears_on(hit: Hit, change: "Callable[[], plugin.Change]") -> bool:
    """Return False if a commit's lesson names the file, but no changed function or rare name."""
    record = hit.record
    learned = (record.origin.source or "").startswith("commit ") and not record.anchors
    if not (learned and any(names_exactly(p, path) for p in record.files for path in hit.files)):
        return True
    from hardwon.kernel import symbols
    from hardwon_plugins.anchors.outline import Outline

    mentioned = symbols(f"{record.title}\n{record.body}")
    for file in (file for file in change().files if file.path in hit.files):
        old, new = Outline(file.path, file.before), Outline(file.path, file.after)
        for removed, added in file.hunks:
            outline, first = (old, removed[0]) if removed else (new, added[0])
            function = outline.function(outline.starts[first.number] - 2)
            code = [function.name.rpartition(".")[2] if function else ""]
            names = symbols("\n".join(code + [line.text for line in (*removed, *added)]))
            if any(file.before.count(names[key]) <= _RARE for key in names.keys() & mentioned):
                return True
    return False


class Restraint:
    """Chooses one turn's lessons. A folder, a pattern or an area brings five in a session.

    Args:
        state: The session's state at the start of the turn.
        is_loaded: Tells whether a record comes from a file that the model has now.
        read: Whether the host has just read the turn's files, and so loaded their rules.

    Attributes:
        task: The ids of the lessons that fit the session's prompts, best and latest first.
        asked: The ids of the lessons that clearly fit a new prompt.
        held_back: How many matching lessons the budget left out.
        opened: The files of rules that the host loaded with this turn's read.
    """

    def __init__(
        self, index: Index, state: SessionState, is_loaded: Callable[[Record], bool], read: bool
    ) -> None:
        self._index, self._state, self._is_loaded = index, state, is_loaded
        self.task, self.asked, self.held_back = state.task, set[str](), 0
        self._read, self.opened = read, set[str]()

    def model_has(self, record: Record) -> bool:
        """Return whether the model has a record already, from a file loaded now or at a read."""
        if record.origin.source in self._state.opened:
            return True
        loaded = self._is_loaded(record)
        if loaded and self._read and record.origin.source:
            self.opened.add(record.origin.source)
        return loaded

    def choose(self, terms: list[Term], ranked: list[Candidate]) -> list[Candidate]:
        """Return the candidates that need no wide scope, then those that the budget allows."""
        fitting = [e.id for e in self._index.entries(best_fitting(terms, self._index.size))]
        self.task = list(dict.fromkeys([*fitting, *self._state.task]))[:_MAX_TASK_IDS]
        # A new prompt brings what clearly fits its words. Repeating it at each read does not.
        if self.task != self._state.task:
            self.asked = {c.entry.id for c in fitting_by_text(terms, ranked, self._index.size)}
        wide = {c for c in ranked if c.matches and not (_is_named(c) or c.entry.id in self.asked)}
        narrow = [candidate for candidate in ranked if candidate not in wide]
        return narrow + list(self._within_budget(ranked, wide)) if wide else narrow

    def _within_budget(self, ranked: list[Candidate], wide: set[Candidate]) -> Iterator[Candidate]:
        place = {id: position for position, id in enumerate(self.task)}

        def priority(candidate: Candidate) -> tuple[int, int, float, str]:
            # The file has no say, so that hooks which run at once choose the same lessons.
            entry, severity = candidate.entry, severity_rank(candidate.entry.severity) or 1
            return -severity, place.get(entry.id, len(place)), -(entry.created or 0), entry.id

        guarded = (row for _, _, rows in self._index.facet_rows("guard", [""]) for row in rows)
        records = self._index.load({c.entry.row for c in wide}.intersection(guarded))
        quiet = {row for row, record in records.items() if knows_its_code(record)}
        by_scope = defaultdict(list)
        for candidate in ranked:
            if candidate in wide and candidate.entry.row not in quiet:
                by_scope[max(candidate.matches, key=narrowness).scope].append(candidate)
        self.held_back, load = 0, self._index.load
        for group in by_scope.values():
            waiting = sorted((c for c in group if c.entry.id not in self._state.sent), key=priority)
            room = max(_PER_SCOPE - len(group) + len(waiting), 0)
            self.held_back += len(waiting[room:])
            new = (c for c in waiting if not self.model_has(*load([c.entry.row]).values()))
            yield from islice(new, room)


def _is_named(candidate: Candidate) -> bool:
    return any(m.kind == "anchor" or names_exactly(m.scope, m.subject) for m in candidate.matches)
