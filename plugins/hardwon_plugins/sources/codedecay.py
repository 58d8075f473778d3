class CodeDecayProvider:
    name = "codedecay"

    def __init__(self, workspace: object, settings: None = None) -> None:
        pass
