"""The hooks that serve rule files, and learn from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon.plugin import SignalLearner


def hardwon_providers() -> list[type]:
    from hardwon_plugins.rule_files.instructions import InstructionsProvider
    from hardwon_plugins.rule_files.provider import RuleFilesProvider

    return [InstructionsProvider, RuleFilesProvider]


def hardwon_learners() -> list[SignalLearner]:
    from hardwon_plugins.rule_files.learner import RulesLearner

    return [RulesLearner()]
