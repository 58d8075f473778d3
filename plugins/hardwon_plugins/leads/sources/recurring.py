"""Grouping remarks, or fixes, that are much the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

T = TypeVar("T")

_MIN_SHARED = 2
_MIN_OVERLAP = 0.5
_MAX_POSTINGS = 200  # A key that more groups have tells none of them apart.
_COMMON = re.compile(
    r"about|again|also|and|are|because|been|but|can|could|did|does|don|done|each|for|from|have|here"
    r"|into|its|just|like|make|maybe|more|need|nit|not|only|other|our|please|said|same|should|some"
    r"|sure|than|that|the|their|them|then|there|these|they|think|this|those|told|use|used|using"
    r"|very|want|was|well|were|what|when|where|which|will|with|would|you|your"
)


def group_by_keys(
    keys: Sequence[Collection[str]], alike: Callable[[int, int, int], bool]
) -> list[list[int]]:
    """Return positions in groups. Each joins the first group whose first member is like it.

    Only those that share a key are compared: `alike` gets both positions, and how many they share.
    """
    groups: dict[int, list[int]] = defaultdict(list)
    firsts_with: dict[str, list[int]] = defaultdict(list)
    for at, own in enumerate(keys):
        postings = (firsts_with[key] for key in own)
        shared = Counter(first for each in postings if len(each) < _MAX_POSTINGS for first in each)
        first = next((other for other in sorted(shared) if alike(at, other, shared[other])), at)
        groups[first].append(at)
        for key in own if first == at else ():
            firsts_with[key].append(at)
    return list(groups.values())


def group_similar(items: Sequence[T], text: Callable[[T], str]) -> list[list[T]]:
    """Return the items in groups whose texts have most of their words in common."""
    words = [_keywords(text(item)) for item in items]

    def alike(one: int, other: int, shared: int) -> bool:
        either = len(words[one]) + len(words[other]) - shared
        return shared >= max(_MIN_SHARED, _MIN_OVERLAP * either)

    return [[items[at] for at in group] for group in group_by_keys(words, alike)]


def _keywords(text: str) -> set[str]:
    words = re.findall(r"[^\W\d]\w{2,}", text[:2000].lower())
    return {word.removesuffix("s") for word in words if not _COMMON.fullmatch(word)}
