class InstructionsProvider:
    name = "instructions"

    def __init__(self, workspace: object, settings: None = None) -> None:
        pass
