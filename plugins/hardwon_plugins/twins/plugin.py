"""The hooks of the twins feature. Nothing more is loaded for work that is not a fix."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hardwon import cli, plugin
from hardwon.kernel import Markers
from hardwon_plugins import twins

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon.plugin import AgentTool, Change, Query

# A request, unlike a commit's message, more often names the symptom than the remedy.
_ASKS_FOR_A_FIX = (
    r"(?i)\b(?:(?:bug|hot)?fix(?:es|ing)?|bugs?|regression|crash(?:es|ed|ing)?|leak(?:s|ing)?"
    r"|broken|fails|failing|wrong(?:ly)?|incorrect(?:ly)?|hangs|panics?|segfaults?|deadlocks?"
    r"|traceback|(?:doesn't|does not|not) work(?:ing)?)\b"
    r"(?!(?: \w+){0,2} (?:typos?|spelling|lint\w*|formatting|docs|comments?)\b)"
)
_FIX_BRANCH = r"(?i)(?:^|/)(?:(?:bug|hot)?fix|bug)[-/_]"
_ASKED, _TOLD = "asked for a fix", "told of twins"


def hardwon_session_hits(kernel: Kernel, query: Query, session: str, **_others: object) -> None:
    """Note that the session was asked for a fix. The prompt itself is not kept."""
    if query.task and re.search(_ASKS_FOR_A_FIX, query.task):
        Markers(kernel.workspace.cache, session).put(_ASKED, value=True)


def hardwon_end_of_turn(kernel: Kernel, change: Change, session: str) -> str | None:
    markers = Markers(kernel.workspace.cache, session)
    is_asked = markers.get(_ASKED)
    if not (change.files and (is_asked or _is_fix(kernel, change))) or markers.get(_TOLD):
        return None
    if any(plugin.is_source(file.path) for file in change.files):
        markers.delete(_ASKED)  # The next turn may be about something else.
    text = twins.for_agent(kernel.workspace, change)
    return text if text and markers.first_time(_TOLD) else None


def _is_fix(kernel: Kernel, change: Change) -> bool:
    """Return whether the branch's name or a commit of the change says that it is a fix."""
    if re.search(_FIX_BRANCH, kernel.workspace.branch or ""):
        return True
    if not change.session_messages:
        return False
    from hardwon_plugins.twins.commits import has_fix

    return has_fix(kernel.workspace, change.start)


def hardwon_tools() -> Iterable[AgentTool]:
    from hardwon_plugins.twins.tools import TOOLS

    return TOOLS


def hardwon_commands() -> Sequence[object]:
    return cli.lazy_commands(__name__, "Every day", "commands: twins")
