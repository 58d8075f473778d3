"""The built-in learners, and the commands that run them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon import cli

if TYPE_CHECKING:
    from hardwon.plugin import SignalLearner


def hardwon_learners() -> list[SignalLearner]:
    from hardwon_plugins.learners.adr import AdrLearner
    from hardwon_plugins.learners.ci_log import CiLogLearner
    from hardwon_plugins.learners.codeowners import CodeownersLearner
    from hardwon_plugins.learners.github import GithubLearner
    from hardwon_plugins.learners.json_lines import JsonLinesImporter
    from hardwon_plugins.learners.junit import JunitLearner
    from hardwon_plugins.learners.own_output import OwnOutputLearner
    from hardwon_plugins.learners.postmortem import PostmortemLearner
    from hardwon_plugins.learners.sarif import SarifLearner

    # If two learners are equally confident, the earlier one gets the input.
    return [
        OwnOutputLearner(),
        PostmortemLearner(),
        AdrLearner(),
        CodeownersLearner(),
        JunitLearner(),
        SarifLearner(),
        GithubLearner(),
        CiLogLearner(),
        JsonLinesImporter(),
    ]


def hardwon_commands() -> Sequence[object]:
    return [
        *cli.lazy_commands(__name__, "New lessons", "commands: learn"),
        *cli.lazy_commands(__name__, "Records", "commands: import export"),
    ]
