from hardwon.plugin import Proposal, Signal


class CodeDecayImporter:
    name = description = "codedecay_import"

    def understands(self, signal: Signal) -> float:
        return 0

    def learn(self, signal: Signal) -> list[Proposal]:
        return []
