"""Grouping remarks that say much the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

_MIN_SHARED = 2
_MIN_OVERLAP = 0.5
_MAX_POSTINGS = 200  # A word in more remarks than this tells none of them apart.
_COMMON = re.compile(
    r"about|again|also|and|are|because|been|but|can|could|did|does|don|done|each|for|from|have|here"
    r"|into|its|just|like|make|maybe|more|need|nit|not|only|other|our|please|said|same|should|some"
    r"|sure|than|that|the|their|them|then|there|these|they|think|this|those|told|use|used|using"
    r"|very|want|was|well|were|what|when|where|which|will|with|would|you|your"
)


def group_similar(texts: Sequence[str]) -> list[list[int]]:
    """Return the positions of the texts in groups. A text joins the first one that it resembles."""
    groups: dict[int, list[int]] = {}
    sizes: dict[int, int] = {}
    firsts_with: dict[str, list[int]] = defaultdict(list)
    for position, text in enumerate(texts):
        words = _keywords(text)
        postings = (firsts_with[word] for word in words)
        shared = Counter(first for each in postings if len(each) < _MAX_POSTINGS for first in each)
        similar = (
            first
            for first, common in shared.items()
            if common >= max(_MIN_SHARED, _MIN_OVERLAP * (len(words) + sizes[first] - common))
        )
        if (first := min(similar, default=None)) is not None:
            groups[first].append(position)
            continue
        groups[position], sizes[position] = [position], len(words)
        for word in words:
            firsts_with[word].append(position)
    return list(groups.values())


def _keywords(text: str) -> set[str]:
    words = re.findall(r"[^\W\d]\w{2,}", text[:2000].lower())
    return {word.removesuffix("s") for word in words if not _COMMON.fullmatch(word)}
