class TeaAgentProvider:
    name = "teaagent"

    def __init__(self, workspace: object, settings: None = None) -> None:
        pass
