"""Guessing from their English wording whether two lessons say the same, or the opposite.

A lesson's first sentences are cut into claims. Each claim is a set of word stems that the lesson
is for or against. "Use pnpm, not npm" is for {pnpm} and against {npm}.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hardwon import Record

_MAX_TEXT = 500
_MAX_SENTENCES = 3  # A lesson states its rule first. The rest is its story.
# How much of each of two opposed claims must be in the other.
MIN_SHARE_OF_BAN = 0.6
_MIN_SHARE_OF_ADVICE = 0.5
_MIN_SUM_OF_SHARES = 1.5
_MIN_WORDS_OF_SPECIFIC_BAN = 4  # Such a ban, found whole, rules out advice of any length.
_MIN_DUPLICATE_OVERLAP = 0.7
_MIN_WORDS_BESIDE_NUMBERS = 4


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These turn the whole clause: "X must not be logged".
_NEGATIONS = _word_set(
    "not never no cannot avoid avoided stop stopped forbid forbidden ban banned prohibited "
    "disallow disallowed discouraged deprecated disable disabled off exclude excluded omit "
    "omitted optional unsafe unsupported"
)
# These turn what follows them: "use X rather than Y".
_CONTRASTS = _word_set("instead rather without")
_CONDITIONS = _word_set("if when whenever unless until while where except")
_REASONS = _word_set("because since as so otherwise which")
_FILLER = _word_set(
    "a an the of to in on at for from by with into onto and or is are be been it its "
    "this that these those them they we you our your i do does has have must should shall may "
    "can will would need needs always ever only all any every each please just also even than here "
    "use uses used using prefer preferred allow allowed permitted required require requires "
    "encouraged enable enabled include included ok okay fine safe longer anymore turn keep put "
    "make sure ensure try there as consider"
)
_ADVICE = _word_set("use prefer always must should only")
_STORY = _word_set("was were did had previously currently originally")
_SENTENCE_END = r"(?<=[.!?])\s+|\n\s*\n|\n\s*[-*] "
_INSTRUCTION = r"(?:^|[,;:] )(?:always|never|do not|avoid|use|prefer|no)\b|\b(?:must|should)\b"
_LABEL = r"((?:\S{1,40}[,:] ){0,3}\S{1,40}): "
_TOKEN = r"(?:--)?\w+(?:[-.'+/]\w+)*|[,;:(—]|\)| - "
_OPENERS = frozenset([*",;:()—", " - ", "but", *_CONTRASTS, *_CONDITIONS, *_REASONS])


class Claim(NamedTuple):
    """What one clause is for or against.

    Attributes:
        against: Whether the clause rejects what it names.
        words: The stems that it names.
        condition: The stems of its sentence's "if" or "when" clause.
        sentence: All stems of its sentence.
    """

    against: bool
    words: frozenset[str]
    condition: frozenset[str]
    sentence: frozenset[str]


def opening_text(record: Record) -> str:
    """Return the start of a lesson: its body, after its title unless that was cut from the body."""
    title, body = record.title.rstrip("….!"), record.body[:_MAX_TEXT]
    return body if body.startswith(title) else f"{title[:_MAX_TEXT]}.\n\n{body}"


@lru_cache(maxsize=256)
def claims_in(text: str) -> tuple[Claim, ...]:
    """Return the claims of a text's first sentence, and of instructions that closely follow it."""
    text = re.sub(r"n't\b|(?<=\bdo)nt\b", " not", text.casefold().replace("\u2019", "'"))
    text = re.sub(r"\b(?:ca|wo) not\b", "not", text)
    text = re.sub(r"\bnot (?:just|only)\b", "", text)
    text = re.sub(r"\bto (?:avoid|stop)\b", "because", text)
    first, *later = re.split(_SENTENCE_END, text, maxsplit=_MAX_SENTENCES)[:_MAX_SENTENCES]
    rules = [first, *(sentence for sentence in later if re.search(_INSTRUCTION, sentence))]
    return tuple(claim for sentence in rules for claim in _sentence_claims(sentence))


def _sentence_claims(sentence: str) -> Iterator[Claim]:
    claims: list[tuple[bool, set[str]]] = []
    condition: set[str] = set()
    asides: set[str] = set()
    label = re.match(_LABEL, sentence)  # "docs: ..." says where, and asks for nothing.
    rest = sentence[label.end() :] if label and label[1] not in _NEGATIONS else sentence
    if re.match(r"fix(?:e[sd])?\b", rest):  # It describes a bug, and takes no side.
        return
    for opener, tokens in _clauses(re.findall(_TOKEN, rest)):
        stems = {_stem(t) for t in tokens if t not in _FILLER and t not in _NEGATIONS}
        # Neither "Without a lock, it fails" nor "Never push without asking" bans anything.
        if opener == "without" and (not claims or claims[-1][0]):
            continue
        if opener in _CONDITIONS:
            condition |= stems
        elif opener not in _REASONS and stems and _STORY.isdisjoint(tokens):
            turns = sum(token in _NEGATIONS for token in tokens) + (opener in _CONTRASTS)
            # "X after Y" is read as "not X before Y".
            against = (turns + ("after" in tokens)) % 2 == 1
            # What follows a comma is often an item of a list or an aside, and no advice.
            if against or not claims or opener == ";" or not _ADVICE.isdisjoint(tokens):
                claims.append((against, stems))
            else:
                asides |= stems
    whole = frozenset(condition.union(asides, *(stems for _, stems in claims)))
    for against, stems in claims:
        yield Claim(against, frozenset(stems), frozenset(condition), whole)


def _clauses(tokens: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each clause as the word that opens it, if any, and its other words."""
    opener, clause = "", list[str]()
    for token in tokens:
        if (opened := _opens_clause(token, clause)) is not None:
            yield opener, clause
            opener, clause = opened, [token] if token in _NEGATIONS else []
        else:
            clause.append("not" if token == "out" and "leave" in clause else token)
    yield opener, clause


def _opens_clause(token: str, before: list[str]) -> str | None:
    """Return the kind of clause that a token starts, or None if it continues the one before."""
    if token in ("over", "to") and ("prefer" in before or "favor" in before):
        return "rather"
    if token in ("for", "to") and "use" in before[:-1]:  # "Use X for Y" is about X.
        return "when"
    if token == "as" and before:  # It gives a reason only after a comma.
        return None
    if token in ("before", "after") and not before:
        return "when"
    if token in ("never", "not") and (before[-1:] == ["and"] or before[-2:] == ["and", "do"]):
        return ","
    return token if token in _OPENERS else None


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    """Return a word without its ending, so that log, logs, logged and logging are alike."""
    word = "before" if word == "after" else word.removesuffix("'s")
    word = re.sub(r"(?<=\w\w)(?:ies|ied)$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:ing|ed|ation|(?<!s)s)$", "", word)
    return re.sub(r"(?<=\w\w)(?:e|(?<=([a-z]))\1)$", "", word)


def rules_out(ban: Claim, advice: Claim) -> bool:
    """Return whether a claim against something rejects most of what a claim for something says."""
    if not ban.against or advice.against or ban.words.isdisjoint(advice.words):
        return False
    if ban.condition and advice.condition and ban.condition.isdisjoint(advice.condition):
        return False
    of_ban = len(ban.words & (advice.words | advice.condition)) / len(ban.words)
    of_advice = len(advice.words & ban.sentence) / len(advice.words)
    if of_ban == 1 and len(ban.words) >= _MIN_WORDS_OF_SPECIFIC_BAN:
        return True
    if len(ban.words & advice.words) == 1:  # One shared word is often chance.
        return of_ban == 1 and of_advice >= _MIN_SHARE_OF_ADVICE
    return (
        of_ban >= MIN_SHARE_OF_BAN
        and of_advice >= _MIN_SHARE_OF_ADVICE
        and of_ban + of_advice >= _MIN_SUM_OF_SHARES
    )


def takes_both_sides(claims: Sequence[Claim], own: Claim, other: Claim) -> bool:
    """Return whether a lesson also agrees with `other`, as a rule with an exception does."""
    disputed = own.words & other.words
    return any(each.against == other.against and disputed <= each.words for each in claims)


def are_opposites(one: Sequence[Claim], other: Sequence[Claim]) -> bool:
    """Return whether either lesson rejects something that the other asks for."""
    return any(
        (rules_out(ours, theirs) or rules_out(theirs, ours))
        and not (takes_both_sides(one, ours, theirs) or takes_both_sides(other, theirs, ours))
        for ours in one
        for theirs in other
    )


def are_near_duplicates(one: str, other: str) -> bool:
    """Return whether two texts, or their first sentences, are for and against the same words."""
    ours, theirs = claims_in(one), claims_in(other)
    if not (ours and theirs):
        return False
    # A new value in a full sentence is an update. "Step 1" and "Step 2" are a series.
    renumbered = re.findall(r"\d+", one) != re.findall(r"\d+", other)
    for first_only in (True, False):
        a, b = _stances(ours, first_only), _stances(theirs, first_only)
        worded = sum(not word.isdigit() for _, word in a & b) >= _MIN_WORDS_BESIDE_NUMBERS
        if len(a & b) >= _MIN_DUPLICATE_OVERLAP * len(a | b) and (worded or not renumbered):
            return True
    return False


def _stances(claims: Sequence[Claim], first_only: bool) -> set[tuple[bool, str]]:
    """Return each word of the claims, or of their first sentence, and whether it is rejected."""
    kept = (each for each in claims if not first_only or each.sentence == claims[0].sentence)
    return {(each.against, word) for each in kept for word in each.words | each.condition}
