"""How a model writes a guard. Models read these descriptions."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from hardwon.kernel import Arguments, Strings, listed


class GuardArguments(Arguments):
    """Give exactly one of forbid, together, protect, command and before."""

    forbid: str = Field("", description="A Python regex that added code must not match.")
    strings: bool = Field(False, description="With forbid: also match in comments and strings.")
    together: Strings = Field([], description="A change in scope must also change one of these.")
    when: str = Field("", description="With together: only if a changed line matches this regex.")
    protect: bool = Field(False, description="Existing files in scope must not be edited.")
    command: str = Field("", description="A shell command not to run: git push --force|-f")
    before: str = Field("", description="A shell command that needs `run` first: git commit")
    run: str = Field("", description="With before: the command to run first.")
    instead: str = Field("", description="With forbid, protect or command: what to do instead.")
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
