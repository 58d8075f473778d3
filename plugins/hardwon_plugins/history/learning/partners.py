"""Propose `together` guards for files that have almost never changed without another."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hardwon import Record
from hardwon.plugin import Proposal, is_generated, is_source, is_test, parse_record
from hardwon_plugins.history.messages import exact_patterns, is_bump, with_current_names

_MAX_PROPOSALS = 3
_MIN_SHARE = 0.95
_MIN_SMALL_COMMITS = 10
_SMALL_COMMIT = 8  # Files. In a larger commit, two files may meet by chance.
_MAX_PARTNER_SHARE = 0.5  # A file that most commits change is everyone's partner.
_RECENT_COMMITS = 1000
_CONFIDENCE = 0.55


class _Pair(NamedTuple):
    together: int
    changes: int
    path: str
    partner: str


def find_partners(commits: Sequence[Record], present: Collection[str]) -> Iterator[Proposal]:
    """Yield a few guards, the best supported first. `commits` are oldest first."""
    # Files that pin the same version are bumped together, and are no partners for that.
    changes = [{*names.values()} for c, names in with_current_names(commits) if not is_bump(c)]
    pairs = {(pair.path, pair.partner): pair for pair in _pairs(changes, present)}
    used: set[str] = set()
    for pair in sorted(pairs.values(), key=lambda pair: (-pair.together, pair)):
        if not used & {pair.path, pair.partner} and len(used) < 2 * _MAX_PROPOSALS:
            used |= {pair.path, pair.partner}
            yield _proposal(pair, pairs.get((pair.partner, pair.path)), commits[0])


def _pairs(changes: Sequence[set[str]], present: Collection[str]) -> Iterator[_Pair]:
    """Yield each file with its near-unanimous partners. `changes` are newest first."""
    history = defaultdict(list)
    for change in changes:
        for path in change:
            history[path].append(change)
    recent = set[str]().union(*changes[:_RECENT_COMMITS])
    for path, own in history.items():
        small = [change for change in own if len(change) <= _SMALL_COMMIT]
        if len(small) < _MIN_SMALL_COMMITS or path not in recent or path not in present:
            continue
        if not is_source(path):  # Other files follow a change; they cause none.
            continue
        for partner, times in Counter(each for change in small for each in change).items():
            together = sum(partner in change for change in own)
            elsewhere = len(history[partner]) - together
            if (
                partner != path
                and times >= _MIN_SMALL_COMMITS
                and together >= _MIN_SHARE * len(own)
                and elsewhere <= _MAX_PARTNER_SHARE * (len(changes) - len(own))
                and partner in present
                and partner in own[0]
                and (is_source(partner) or (is_generated(partner) and not is_test(partner)))
            ):
                yield _Pair(together, len(own), path, partner)


def _proposal(pair: _Pair, reverse: _Pair | None, oldest: Record) -> Proposal:
    both = [pair, reverse] if reverse else [pair]
    counts = (
        f"{each.together} of the {each.changes} commits that changed `{each.path}` "
        f"also changed `{each.partner}`."
        for each in both
    )
    title = f"When {pair.path} changes, change {pair.partner} too"
    fields = {
        "type": "convention",
        "title": f"Change {pair.path} and {pair.partner} together" if reverse else title,
        "body": f"Since {(oldest.created or '')[:10]}, version bumps aside, {' '.join(counts)}",
        "files": list(exact_patterns([each.path for each in both])),
        "guards": [{"together": list(exact_patterns([each.partner]))} for each in both],
        "confidence": _CONFIDENCE,
        "origin": {"source": "git history", "trust_class": oldest.origin.trust_class},
    }
    why = "These files change together. Once approved, `check` warns if one is forgotten."
    key = "\n".join(["together", *sorted([pair.path, pair.partner])])
    return Proposal(parse_record(fields, "git history"), why, key)
