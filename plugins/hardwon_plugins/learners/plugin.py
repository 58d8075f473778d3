"""Registers the built-in learners."""

from hardwon.plugin import SignalLearner, hookimpl


@hookimpl
def hardwon_learners() -> list[SignalLearner]:
    from hardwon_plugins.compat.codedecay.importer import CodeDecayImporter
    from hardwon_plugins.compat.codedecay.learner import CodeDecayLearner
    from hardwon_plugins.compat.reasonix.importer import FactsImporter
    from hardwon_plugins.compat.teaagent.importer import TeaAgentImporter
    from hardwon_plugins.learners.adr import AdrLearner
    from hardwon_plugins.learners.ci_log import CiLogLearner
    from hardwon_plugins.learners.codeowners import CodeownersLearner
    from hardwon_plugins.learners.github import GithubLearner
    from hardwon_plugins.learners.json_lines import JsonLinesImporter
    from hardwon_plugins.learners.junit import JunitLearner
    from hardwon_plugins.learners.own_output import OwnOutputLearner
    from hardwon_plugins.learners.postmortem import PostmortemLearner
    from hardwon_plugins.learners.rules import RulesLearner
    from hardwon_plugins.learners.sarif import SarifLearner

    # If two learners are equally confident, the earlier one gets the input.
    return [
        OwnOutputLearner(),
        PostmortemLearner(),
        AdrLearner(),
        RulesLearner(),
        CodeownersLearner(),
        JunitLearner(),
        SarifLearner(),
        GithubLearner(),
        CodeDecayLearner(),
        CiLogLearner(),
        TeaAgentImporter(),
        FactsImporter(),
        CodeDecayImporter(),
        JsonLinesImporter(),
    ]
