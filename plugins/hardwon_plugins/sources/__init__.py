"""Read-only providers: other tools' stores, instruction files and git's history."""

from hardwon.plugin import hookimpl


@hookimpl
def hardwon_providers() -> list[type]:
    from hardwon_plugins.sources.codedecay import CodeDecayProvider
    from hardwon_plugins.sources.facts import ClaudeFactsProvider, ReasonixProvider
    from hardwon_plugins.sources.history import HistoryProvider
    from hardwon_plugins.sources.instructions import InstructionsProvider
    from hardwon_plugins.sources.teaagent import TeaAgentProvider

    return [
        CodeDecayProvider,
        TeaAgentProvider,
        ReasonixProvider,
        ClaudeFactsProvider,
        InstructionsProvider,
        HistoryProvider,
    ]
