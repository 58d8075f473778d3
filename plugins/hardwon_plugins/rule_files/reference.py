"""What is reported of a rule file that has gone out of date."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DeadReference:
    """Something that a rule file names, which once existed and no longer does.

    Attributes:
        path: The rule file.
        line: The line that names it, from 1.
        kind: `path`, `make-target` or `package-script`.
        name: The name, as it is written there.
        now: Where git says that it went, or None if it was deleted.
        commit: The commit that removed it, or None if the removal is not committed yet.
        date: That commit's date.
        subject: That commit's subject.
    """

    path: str
    line: int
    kind: str
    name: str
    now: str | None = None
    commit: str | None = None
    date: str | None = None
    subject: str | None = None
