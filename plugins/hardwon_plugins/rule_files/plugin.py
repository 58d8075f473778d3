"""The hooks that serve rule files, and learn from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon.kernel import Index, Kernel
    from hardwon.plugin import SignalLearner


def hardwon_providers() -> list[type]:
    from hardwon_plugins.rule_files.instructions import InstructionsProvider
    from hardwon_plugins.rule_files.listing import RuleFilesProvider

    return [InstructionsProvider, RuleFilesProvider]


def hardwon_learners() -> list[SignalLearner]:
    from hardwon_plugins.rule_files.learner import RulesLearner

    return [RulesLearner()]


def hardwon_outdated(kernel: Kernel, index: Index) -> dict[str, str]:
    from hardwon_plugins.rule_files.outdated import outdated_lessons

    return outdated_lessons(kernel.workspace, index)
