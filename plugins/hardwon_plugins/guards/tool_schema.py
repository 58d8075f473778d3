"""How a model writes a guard. Models read these descriptions."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from hardwon.kernel import Arguments, Strings, listed
from hardwon_plugins.guards.kinds.match_rule import read_rule


def _as_rule(value: str | dict[str, Any]) -> Any:
    return read_rule(value) if isinstance(value, str) else value


class GuardArguments(Arguments):
    """Give exactly one of cue, forbid, require, match, together, protect, command and before."""

    cue: str = Field("", description="A regex for code that should bring the lesson to mind.")
    forbid: str = Field("", description="A Python regex that added code must not match.")
    strings: bool = Field(False, description="Let forbid or when match in comments and strings.")
    require: str = Field("", description="A regex that must match wherever `when` does.")
    within: Literal["statement", "function", "file"] = Field(
        "function", description="With require: how near to `when`."
    )
    match: Annotated[str | dict[str, Any], AfterValidator(_as_rule)] = Field(
        "",
        description="An ast-grep pattern that added code must not match or, as YAML or JSON, "
        "a rule or {rule, constraints, utils, language}.",
    )
    together: Strings = Field([], description="A change in scope must also change one of these.")
    when: str = Field("", description="With require or together: a regex for the code concerned.")
    protect: bool = Field(False, description="Existing files in scope must not be edited.")
    command: str = Field("", description="A shell command not to run: git push --force|-f")
    before: str = Field("", description="A shell command that needs `run` first: git commit")
    run: str = Field("", description="With before: the command to run first.")
    branch: Strings = Field([], description="With command or before: only on these branches.")
    instead: str = Field("", description="What to do instead. Not with cue, together or before.")
    unless: str = Field("", description="A regex that excuses a match.")
    exclude: Strings = Field([], description="Paths or globs to leave out.")
    bad: Strings = Field([], description="Examples that it must flag. They are tried at once.")
    good: Strings = Field([], description="Examples that it must let pass.")
    action: Literal["warn", "block"] = Field("warn", description="Keep warn unless told to block.")
    waivable: bool = Field(True, description="False lets nobody waive a finding.")


Guards = Annotated[
    list[GuardArguments],
    Field(max_length=10, description="Optional checks that enforce the lesson on its files."),
    BeforeValidator(lambda value: [value] if isinstance(value, dict) else listed(value)),
]
