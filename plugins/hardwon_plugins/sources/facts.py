class ClaudeFactsProvider:
    name = "claude"

    def __init__(self, workspace: object, settings: None = None) -> None:
        pass


class ReasonixProvider:
    name = "reasonix"

    def __init__(self, workspace: object, settings: None = None) -> None:
        pass
