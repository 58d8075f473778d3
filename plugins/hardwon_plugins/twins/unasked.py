"""What an agent is told of its fix without having asked: only the likeliest twins."""

from hardwon.plugin import Change, Workspace
from hardwon_plugins.twins.edits import edits_of
from hardwon_plugins.twins.finder import source_files, twins_of_edits
from hardwon_plugins.twins.judge import MAX_SURE_EDITS, SURE_SHARE
from hardwon_plugins.twins.model import Twin, Twins
from hardwon_plugins.twins.tree import Tree

_MAX_NAMED = 3
_MAX_FILES = 8
_OPENING = "hardwon: the mistake that you fixed may also be in other code."
_REQUEST = (
    "Read each place, and tell the user of any that has the same mistake. Do not widen your change "
    "to them unless the user asks. If the mistake could be written again, call `remember` with a "
    "lesson and a `cue` guard: a pattern for the code that should bring it to mind."
)


def sure_twins(tree: Tree, change: Change) -> list[Twin]:
    files = source_files(change)
    edits = edits_of(files) if len(files) <= _MAX_FILES else []
    if not 0 < len(edits) <= MAX_SURE_EDITS:
        return []
    return [twin for twin in twins_of_edits(tree, edits, 10, SURE_SHARE) if twin.sure][:_MAX_NAMED]


def for_agent(workspace: Workspace, change: Change) -> str:
    found = sure_twins(Tree(workspace), change)
    return f"{_OPENING}\n{Twins(twins=found).fenced()}{_REQUEST}" if found else ""
