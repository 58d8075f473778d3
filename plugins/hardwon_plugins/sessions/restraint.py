"""Limiting how many lessons a session sends only because their wide scope covers a file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from hardwon import Record
from hardwon.kernel import (
    Candidate,
    Index,
    Match,
    Term,
    best_fitting,
    fitting_by_text,
    is_severe,
    narrowness,
)
from hardwon.plugin import severity_rank
from hardwon_plugins.sessions.state import SessionState

# A lesson with a wide scope is sent while the session has sent fewer such lessons than this.
_LIMIT = 10  # For one that fits the task. Severe lessons have as many again, for themselves.
_LIMIT_WITHOUT_TASK = 5
_LIMIT_OFF_TASK = 3

# A scope is wide when more lessons than this cover the file at least as narrowly.
_CROWD = 3  # For an area, an extension or a top folder.
_DEEP_CROWD = 10  # For a pattern that names more than a top folder.
_DEEP = 0.5  # The narrowness from which a pattern does so.

_MAX_TASK_IDS = 100


class Restraint:
    """Chooses one turn's lessons within the session's budget for wide scopes.

    Args:
        state: The session's state at the start of the turn.
        is_loaded: Tells whether the model has a record already, from one of its files.

    Attributes:
        task: The ids of the lessons that fit the session's prompts, best and latest first.
        held_back: How many matching lessons the budget left out.
    """

    def __init__(
        self, index: Index, state: SessionState, is_loaded: Callable[[Record], bool]
    ) -> None:
        self._index, self._state, self._is_loaded = index, state, is_loaded
        self._limits: dict[str, int] = {}
        self._severe: dict[str, bool] = {}
        self.task = state.task
        self.held_back = 0

    def choose(self, terms: list[Term], ranked: list[Candidate]) -> list[Candidate]:
        """Return the narrow candidates, then the wide ones that the budget has room for."""
        fitting = [e.id for e in self._index.entries(best_fitting(terms, self._index.size))]
        self.task = list(dict.fromkeys([*fitting, *self._state.task]))[:_MAX_TASK_IDS]
        wide = _wide(ranked)
        # A new prompt brings what clearly fits its words. Repeating it at each read does not.
        if wide and self.task != self._state.task:
            wide -= set(fitting_by_text(terms, ranked, self._index.size))

        place = {id: position for position, id in enumerate(self.task)}

        def priority(candidate: Candidate) -> tuple[int, int]:
            return -_severity(candidate), place.get(candidate.entry.id, len(place))

        self._severe = {c.entry.id: bool(_severity(c)) for c in wide}
        waiting = {
            candidate.entry.id: candidate
            for candidate in sorted((c for c in ranked if c in wide), key=priority)
            if candidate.entry.id not in self._state.sent
        }
        off_task = _LIMIT_OFF_TASK if self.task else _LIMIT_WITHOUT_TASK
        self._limits = {
            id: _LIMIT if self._severe[id] or id in place else off_task for id in waiting
        }

        def is_new(id: str) -> bool:
            (record,) = self._index.load([waiting[id].entry.row]).values()
            return not self._is_loaded(record)

        chosen = [waiting[id] for id in self.affordable(self._state, waiting, is_new)]
        self.held_back = len(waiting) - len(chosen)
        return [candidate for candidate in ranked if candidate not in wide] + chosen

    def affordable(
        self, state: SessionState, ids: Iterable[str], wanted: Callable[[str], bool] = bool
    ) -> Iterator[str]:
        """Yield the `wanted` ids that can be sent, in this order, within what `state` has left."""
        spent = self.spent(state)
        total, severe = len(spent), sum(spent.values())
        for id in ids:
            if id not in self._limits:
                yield id
            elif (severe if self._severe[id] else total) < self._limits[id] and wanted(id):
                total, severe = total + 1, severe + self._severe[id]
                yield id

    def spent(self, state: SessionState) -> dict[str, bool]:
        """Return the lessons with a wide scope that were sent, and whether each is severe."""
        return state.wide | {id: severe for id, severe in self._severe.items() if id in state.sent}


def _wide(candidates: list[Candidate]) -> set[Candidate]:
    """Return the candidates that match by scope, but only through wide scopes.

    A pattern's spelling is not enough to tell: `migrations/*` on one lesson says much about a file,
    and `packages/core/src/*` on 200 says little. A severe lesson competes only with its like.
    """
    groups: dict[tuple[tuple[Match, ...], int], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.matches:
            groups[candidate.matches, _severity(candidate)].append(candidate)
    crowds: dict[str, Counter[tuple[float, int]]] = defaultdict(Counter)
    for (matches, severity), group in groups.items():
        for path, closeness in _closest(matches).items():
            if closeness < 1:
                crowds[path][closeness, severity] += len(group)

    def is_crowded(path: str, closeness: float, severity: int) -> bool:
        rivals = sum(n for (c, s), n in crowds[path].items() if c >= closeness and s >= severity)
        return rivals > (_DEEP_CROWD if closeness >= _DEEP else _CROWD)

    return {
        candidate
        for (matches, severity), group in groups.items()
        if all(is_crowded(*each, severity) for each in _closest(matches).items())
        for candidate in group
    }


def _closest(matches: Iterable[Match]) -> Mapping[str, float]:
    """Return the narrowness of the closest match for each file. A file's own name counts as 1."""
    closest: dict[str, float] = defaultdict(float)
    for match in matches:
        by_name = match.kind == "file" and match.subject.endswith(f"/{match.scope}")
        closest[match.subject] = max(closest[match.subject], 1 if by_name else narrowness(match))
    return closest


def _severity(candidate: Candidate) -> int:
    """Return the rank of a severe lesson, and 0 for any other."""
    severity = candidate.entry.severity
    return severity_rank(severity) if is_severe(severity) else 0
