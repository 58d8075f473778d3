"""Finding the lessons whose claims oppose each other, without comparing all pairs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from hardwon_plugins.upkeep.claims import MIN_SHARE_OF_BAN, Claim, rules_out, takes_both_sides

T = TypeVar("T")

_MAX_COMPARED = 200  # For each word, so that a store about one subject takes linear time.


def opposed_sides(claims: Mapping[T, Sequence[Claim]]) -> Iterator[tuple[list[T], list[T]]]:
    """Yield the lessons that are against something, with those that are for it."""
    holders = defaultdict(list)
    for lesson, its_claims in claims.items():
        for claim in its_claims:
            holders[claim].append(lesson)
    advice_by_word = defaultdict(list)
    # The shortest claims come first, since a ban is likeliest to cover them.
    for claim in sorted(holders, key=lambda claim: len(claim.words) + len(claim.condition)):
        for word in () if claim.against else claim.words | claim.condition:
            advice_by_word[word].append(claim)
    for ban in (claim for claim in holders if claim.against):
        # A claim that has enough of the ban's words must have one of its rarest few.
        by_rarity = sorted((advice_by_word.get(word, []) for word in ban.words), key=len)
        rarest = by_rarity[: len(ban.words) - math.ceil(MIN_SHARE_OF_BAN * len(ban.words)) + 1]
        for advice in set[Claim]().union(*(each[:_MAX_COMPARED] for each in rarest)):
            if rules_out(ban, advice):
                yield (
                    [x for x in holders[ban] if not takes_both_sides(claims[x], ban, advice)],
                    [x for x in holders[advice] if not takes_both_sides(claims[x], advice, ban)],
                )
