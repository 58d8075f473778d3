"""The tool with which a model looks for twins."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from hardwon.kernel import Arguments, Reply, Result, ToolSession
from hardwon.plugin import AgentTool, escape_tags

if TYPE_CHECKING:
    from hardwon import Memory

_ADVICE = "Read each place. Tell the user of those that have the mistake; fix them only if asked.\n"


class TwinsArguments(Arguments):
    """After a bug fix, list other places that may still have the same mistake.
    The fix is the uncommitted change, unless you give one of commit, base and lesson."""

    commit: str | None = Field(None, max_length=200, description="The fix's commit.")
    base: str | None = Field(None, max_length=200, description="Take all changes since this ref.")
    lesson: str | None = Field(None, max_length=200, description="List what this lesson matches.")
    limit: int = Field(10, ge=1, le=30, description="The most places to list.")


class Place(Result):
    path: str
    line: int
    symbol: str | None = None
    score: float
    why: str
    code: str


class Places(Result):
    twins: list[Place]
    warnings: list[str]


def twins(memory: Memory, session: ToolSession, given: TwinsArguments) -> Reply:
    commit, base, lesson = given.commit or None, given.base or False, given.lesson or None
    found = memory.twins(commit, diff=base, lesson=lesson, limit=given.limit)
    warnings = session.warnings(found.warnings)
    text = found.fenced() + (_ADVICE if found.twins else "")
    text += "".join(f"warning: {escape_tags(each)}\n" for each in warnings)
    return text, Places(twins=[Place(**each._asdict()) for each in found.twins], warnings=warnings)


TOOLS = (AgentTool("twins", TwinsArguments, Places, twins, read_only=True),)
