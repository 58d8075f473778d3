"""What the tools for leads take and give. Models read these docstrings and descriptions."""

from pydantic import Field

from hardwon.kernel import Arguments, Result, Strings
from hardwon_plugins.guards.tool_schema import Guards


class NextLeadArguments(Arguments):
    """Get the next lead: a past fix, revert or review comment that may hold a lesson. Use it when
    asked to learn from this repository's history. Answer each lead with draft_lesson or skip_lead;
    until then, the same one comes back."""

    instructions: bool = Field(
        False, description="Set it on your first call, unless you were told how to judge leads."
    )


class DraftArguments(Arguments):
    """Propose a lesson from a lead, for a person to approve. Draft only a mistake that could be
    made again, is particular to this project, and has its reason in the lead. The same lead and
    title again replace your draft."""

    lead: str = Field(min_length=1, max_length=200, description="The lead's id.")
    title: str = Field(min_length=1, max_length=200, description="The rule, as an instruction.")
    text: str = Field(
        min_length=1, max_length=4_000, description="What to do, and what breaks otherwise."
    )
    quote: str = Field(max_length=4_000, description="The reason, copied exactly from the lead.")
    files: Strings = Field(description="Existing files, folders or globs that it applies to.")
    type: str = Field(
        "regression", max_length=40, description="Or invariant, convention or decision."
    )
    guards: Guards = []


class SkipArguments(Arguments):
    """Pass over a lead that holds no lasting lesson, as most do. It will not come back."""

    lead: str = Field(min_length=1, max_length=200, description="The lead's id.")
    reason: str = Field("", max_length=1_000, description="Why, in a few words.")


class ShownLead(Result):
    id: str
    kind: str
    source: str
    text: str
    files: list[str]


class NextLead(Result):
    instructions: str | None = None
    notice: str
    lead: ShownLead | None = None
    warnings: list[str]


class Drafted(Result):
    id: str
    status: str
    message: str
    guards_hold: bool | None = None


class Skipped(Result):
    skipped: str
