"""Read-only providers: other tools' stores, instruction files and git's history."""

from hardwon.plugin import hookimpl


@hookimpl
def hardwon_providers() -> list[type]:
    from hardwon_plugins.compat.codedecay.provider import CodeDecayProvider
    from hardwon_plugins.compat.reasonix.provider import ClaudeFactsProvider, ReasonixProvider
    from hardwon_plugins.compat.teaagent.provider import TeaAgentProvider
    from hardwon_plugins.sources.history import HistoryProvider
    from hardwon_plugins.sources.instructions import InstructionsProvider

    return [
        CodeDecayProvider,
        TeaAgentProvider,
        ReasonixProvider,
        ClaudeFactsProvider,
        InstructionsProvider,
        HistoryProvider,
    ]
