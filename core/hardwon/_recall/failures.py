"""Deciding whether a failure card still counts, now that its files may have changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from hardwon._base.value import replace
from hardwon._model.areas import areas_of
from hardwon._model.matching import anchor_path, matches
from hardwon._model.record import Record
from hardwon._model.results import Freshness
from hardwon._plugins.config import TRIGGER_SPELLINGS
from hardwon._plugins.protocols import FailureRuleSource
from hardwon._plugins.registry import Registry
from hardwon._system.signatures import DEPENDENCY_FILES, MAX_WATCHED_FILES, signature

Judge = Callable[[Record], Freshness]

_DEFAULT_RULES = (
    {"trigger": "file_change", "action": "invalidate"},
    {"trigger": "test_change", "action": "warn"},
    {"trigger": "dependency_change", "action": "warn"},
)
_STRONGEST_FIRST = ("invalidate", "block", "warn")


def judge_failure(card: Record, registry: Registry, freshness: Judge) -> tuple[str, str] | None:
    """Return the strongest action that the rules call for, with the reason, or None."""
    marked = "blocking" in card.tags and not card.agent_written
    rulings = [("block", "a person marked it so")] if marked else []
    for path, trigger, state in _changed_files(card, registry, freshness):
        actions = (
            rule["action"]
            for rule in _rules(card, registry)
            if TRIGGER_SPELLINGS.get(rule["trigger"], rule["trigger"]) == trigger
            and any(matches(pattern, path) for pattern in rule.get("paths") or ["*"])
        )
        if (action := next(actions, "ignore")) in _STRONGEST_FIRST:
            rulings.append((action, f"{path} has {state} since this failed"))
    return min(rulings, key=lambda ruling: _STRONGEST_FIRST.index(ruling[0]), default=None)


def _rules(card: Record, registry: Registry) -> Sequence[Mapping[str, Any]]:
    def own_rules(provider: Any) -> list[Any]:
        return [provider.failure_rules()] if provider.name == card.provider else []

    own = next(iter(registry.collect(FailureRuleSource, own_rules)), None)
    return [*registry.config.failures.get("rules", ()), *(_DEFAULT_RULES if own is None else own)]


def _changed_files(
    card: Record, registry: Registry, freshness: Judge
) -> Iterator[tuple[str, str, str]]:
    """Yield the path, trigger and state of each file that has changed or gone."""
    states: list[tuple[str, str]] = [
        (anchor_path(place), freshness(replace(card, anchors=(place,), files=())))
        for place in list(card.fingerprints)[:MAX_WATCHED_FILES]
    ]
    signatures = card.extra.get("signatures")
    for stored in signatures[:MAX_WATCHED_FILES] if isinstance(signatures, list) else ():
        # A signed file may be missing only on this branch or machine, which is no change.
        path = str(stored).partition(" ")[2]
        if signature(registry.workspace, path) not in (None, stored):
            states.append((path, "changed"))
    for path, state in states:
        if state in ("changed", "gone"):
            kind = "test" if "test" in areas_of(path, registry.config.areas) else "file"
            kind = "dependency" if path.rpartition("/")[2] in DEPENDENCY_FILES else kind
            yield path, f"{kind}_change", state
