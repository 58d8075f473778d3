"""Checking rule files against the repository."""

from dataclasses import asdict, dataclass
from typing import Any

from hardwon.kernel import Kernel
from hardwon_plugins.rule_files.dead import find_dead_references
from hardwon_plugins.rule_files.reference import DeadReference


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


def verify_instructions(kernel: Kernel) -> InstructionCheck:
    """Find the dead references in rule files, even if the config turns off serving them."""
    found = find_dead_references(kernel.workspace, kernel.warn)
    files = tuple(sorted(found))
    return InstructionCheck(files, tuple(each for file in files for each in found[file]))
