class HistoryProvider:
    name = "history"

    def __init__(self, workspace: object, settings: None = None) -> None:
        pass
