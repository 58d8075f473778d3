"""What the tools for leads take and give. Models read these docstrings and descriptions."""

from pydantic import Field

from hardwon.kernel import Arguments, Result, Strings
from hardwon_plugins.guards.tool_schema import Guards


class NextLeadArguments(Arguments):
    """Get a lead: a past fix, revert, review comment or rule that may hold a lesson. Use it when
    asked to learn from this repository's history, or to enforce its rule files. Answer each lead
    with draft_lesson or skip_lead, which bring the next one."""

    rules: bool = Field(False, description="Set it to enforce the rule files, such as AGENTS.md.")
    instructions: bool = Field(
        False, description="Set it on your first call, unless you were told how to judge leads."
    )


class DraftArguments(Arguments):
    """Propose a lesson from a lead, for a person to approve, and get the next lead. Draft any
    mistake that could be written again, and give it a cue. The same lead and title again replace
    your draft."""

    lead: str = Field(min_length=1, max_length=200, description="The lead's id.")
    title: str = Field(min_length=1, max_length=200, description="The rule, as an instruction.")
    text: str = Field(
        min_length=1, max_length=4_000, description="What to do, and what breaks otherwise."
    )
    quote: str = Field(max_length=4_000, description="The reason, copied exactly from the lead.")
    files: Strings = Field(description="Existing files, folders or globs that it applies to.")
    type: str = Field("", max_length=40, description="Such as regression, invariant or convention.")
    guards: Guards = []
    twins: Strings = Field(
        [], description='Places that you believe still have the mistake: "path:line what breaks".'
    )


class SkipArguments(Arguments):
    """Pass over a lead that holds no lesson, and get the next one. It will not come back.
    If you have drafted from it, that withdraws the draft."""

    lead: str = Field(min_length=1, max_length=200, description="The lead's id.")
    reason: str = Field("", max_length=1_000, description="Why, in a few words.")


class ShownLead(Result):
    id: str
    kind: str
    source: str
    text: str
    files: list[str]


class _WithLead(Result):
    notice: str
    lead: ShownLead | None = None
    warnings: list[str]


class NextLead(_WithLead):
    instructions: str | None = None


class Drafted(_WithLead):
    id: str
    status: str
    message: str
    guards_hold: bool | None = None


class Skipped(_WithLead):
    skipped: str
