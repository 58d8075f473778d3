"""The hooks that serve the predecessors' stores, inputs and commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    from hardwon.plugin import SignalLearner


def hardwon_providers() -> list[type]:
    from hardwon_plugins.compat.codedecay.provider import CodeDecayProvider
    from hardwon_plugins.compat.reasonix.provider import ClaudeFactsProvider, ReasonixProvider
    from hardwon_plugins.compat.teaagent.provider import TeaAgentProvider

    return [CodeDecayProvider, TeaAgentProvider, ReasonixProvider, ClaudeFactsProvider]


def hardwon_learners() -> list[SignalLearner]:
    from hardwon_plugins.compat.codedecay.importer import CodeDecayImporter
    from hardwon_plugins.compat.codedecay.learner import CodeDecayLearner
    from hardwon_plugins.compat.reasonix.importer import FactsImporter
    from hardwon_plugins.compat.teaagent.importer import TeaAgentImporter

    return [CodeDecayLearner(), TeaAgentImporter(), FactsImporter(), CodeDecayImporter()]


def hardwon_commands() -> Sequence[object]:
    return cli.lazy_commands(__name__, "", "codedecay.commands: memory memory-import memory-learn")
