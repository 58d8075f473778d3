"""Checking rule files against the repository, and lessons against the rule files they came from."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from hardwon._anchors.findings import Finding
from hardwon._model.record import Record
from hardwon._plugins.protocols import RuleSource
from hardwon._plugins.registry import Registry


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


@dataclass(frozen=True)
class InstructionCheck:
    """The result of `Memory.verify_instructions`.

    Attributes:
        files: The rule files and imports that were checked.
        findings: Their dead references.
    """

    files: tuple[str, ...]
    findings: tuple[DeadReference, ...]

    def to_json(self) -> dict[str, Any]:
        return {"files": list(self.files), "findings": [asdict(each) for each in self.findings]}


def verify_instructions(registry: Registry) -> InstructionCheck:
    """Find the dead references in rule files, even if the config turns off serving them."""
    found: dict[str, list[DeadReference]] = {}
    for provider in registry.with_role(RuleSource, disabled=True):
        found |= provider.call(lambda source: source.dead_references(registry.warn))
    files = tuple(sorted(found))
    return InstructionCheck(files, tuple(each for file in files for each in found[file]))


def check_sources(registry: Registry, records: Sequence[Record]) -> dict[str, Finding]:
    """Return the state of the passage that each lesson from a rule file came from, by id."""
    found: dict[str, Finding] = {}
    for provider in registry.with_role(RuleSource, disabled=True):
        found |= provider.call(lambda source: source.check_sources(records))
    return found
