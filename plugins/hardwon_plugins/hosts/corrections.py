"""Noticing when a prompt reads as a lasting correction, so that the agent can save it.

This runs on every prompt. Compiling one pattern for all of these phrases would take several
milliseconds, so the prompt is reduced to plain words and searched for substrings instead.
"""

import re

NUDGE = (
    "If the user has just stated a rule or a fact that should outlast this task, save it with "
    "hardwon's `remember` tool, with a guard if one fits. If not, ignore this line."
)

# A longer prompt is a plan or a paste, whose "never" and "always" are about the task at hand.
_MAX_PROMPT = 700

# In these phrases, "." is the start or the end of a sentence or a clause.
_REQUESTS_TO_REMEMBER = (
    ". remember|please remember|pls remember|you remember to|you remember that|and remember"
    "|memorize|memorise|to your memory|to memory|as a lesson|keep in mind|bear in mind"
    "|make a note|take note|take a note|note for|note to self|that down|this down"
    "|do not forget that|future reference|for the record|just so you know|so you know ."
)
_FROM_NOW_ON = (
    "from now on|from here on|going forward|moving forward|in future|in the future|for the future"
    "|next time|henceforth|never again|that again .|ever .|not ever|always .|no circumstances"
    "|whenever you|every time you|each time you|any time you|anytime you|before every|after every"
    "|as a rule|. rule .|hard rule|rule of thumb|unless i say|unless i ask|unless i tell"
)
_SAID_BEFORE = (
    "you keep|you always|you never|i told you|i have told|i have asked you|i already told"
    "|like i said|as i said|i said before|how many times do|how many times have|it again ."
    "|second time you|third time|same mistake|i hate it when|i hate when|not supposed to"
)
_TEAM_HABITS = (
    "we always|we never|we avoid|we prefer|i prefer|i always want|i never want|. we use|. we only"
    "|we do not use|we no longer|how we do"
    "|our convention|our policy|our rule|our style|our standard|convention is|convention here"
    "|standard here|the team does not|the team prefers|the team uses|. in this repo"
    "|. in this project|. in this codebase|must never|should never|must always|should always"
    "|must not"
)
_ORDERS = (
    ". always|. never|please always|please never|. avoid|. no more|. do not use|please do not use"
)
_NOT_HABITS = ("", "need", "have", "know", "want", "care", "see", "seem")

# These are lasting only beside a word that widens them past the task.
_DIRECTIONS = "no|not|use|always|never|only"
_EVERYWHERE = "in this repo|in this repository|in this project|in this codebase|whole repo"
_SHORT_FORMS = {
    "n't ": " not ",
    " dont ": " do not ",
    " doesnt ": " does not ",
    "'ve ": " have ",
    " never mind ": " ",
}


def nudge(prompt: str) -> str:
    """Return a line that asks the agent to save the prompt's rule, or "" if it has none."""
    if not 0 < len(prompt) <= _MAX_PROMPT:
        return ""
    sentences = _sentences(prompt)
    # A question may ask for a note or complain of a repeat, but it lays down no rule.
    statements = "".join(each for each in sentences if not each.endswith("? "))
    lasting = (
        _has("".join(sentences).replace("?", "."), f"{_REQUESTS_TO_REMEMBER}|{_SAID_BEFORE}")
        or _has(statements, f"{_FROM_NOW_ON}|{_TEAM_HABITS}|{_ORDERS}")
        or (_has(statements, _EVERYWHERE) and _has(statements, _DIRECTIONS))
        or _bans_a_habit(statements)
    )
    return NUDGE if lasting else ""


def _has(text: str, phrases: str) -> bool:
    return any(f" {phrase} " in text for phrase in phrases.split("|"))


def _sentences(prompt: str) -> list[str]:
    """Return each sentence outside code blocks and quoted lines, as in " . no . we do not . "."""
    prose = "\n".join(prompt.lower().replace("\u2019", "'").split("```")[::2])
    lines = (line for line in prose.splitlines() if not line.lstrip().startswith(">"))
    sentences, words = [], ["", "."]
    for token in re.findall(r"[\w']+|[.,;:!?](?!\w)|\n", "\n".join([*lines, ""])):
        words.append("." if token in ".,;:!\n" else token)
        if token in ".!?\n":
            sentence, words = " ".join([*words, ""]), ["", "."]
            for short, full in _SHORT_FORMS.items():
                sentence = sentence.replace(short, full)
            sentences.append(sentence)
    return sentences


def _bans_a_habit(text: str) -> bool:
    """Return whether a clause starts like "stop adding" or "we do not mock"."""
    for clause in text.split(" . "):
        words = clause.removeprefix("please ").split()
        if words[:1] in (["stop"], ["quit"]) and "".join(words[1:2]).endswith("ing"):
            return True
        if words[:3] == ["we", "do", "not"] and "".join(words[3:4]) not in _NOT_HABITS:
            return True
    return False
