"""`cue`: a regular expression for the code that should bring a lesson to mind."""

from hardwon_plugins.guards.kinds.forbid import Forbid
from hardwon_plugins.guards.model import Guard


class Cue(Forbid):
    name = needs_match_of = "cue"
    keys = {"cue": str}
    miss_hint = "A cue does not match in a comment"
    in_strings = True
    edits_count = True  # Whoever changes such code needs the lesson as much as whoever adds it.

    @classmethod
    def describe(cls, guard: Guard) -> str:
        return "a lesson is about code like this"
